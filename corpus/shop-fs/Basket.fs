module Shop.Basket

let private departments = [| "pantry"; "drinks"; "kitchen"; "garden"; "stationery" |]

/// A customer visits one department, and buys the best twelve things that they can afford there.
let pick (products: Product[]) (order: int) =
    let department = departments[order % departments.Length]
    let limit = decimal (12 + order % 10)
    products
    |> Seq.filter (fun product -> product.Department = department && product.Price <= limit) // #filter
    |> Seq.sortByDescending (fun product -> product.Rating) // #sort
    |> Seq.truncate 12
    |> Seq.mapi (fun index product -> { Product = product; Quantity = 1 + (order + index) % 4 }) // #new-line
    |> List.ofSeq // #pick
