module Shop.Pricing

open System

let private toCents (amount: decimal) = Math.Round(amount, 2, MidpointRounding.AwayFromZero)

let taxRate (product: Product) =
    match product.Department with
    | "pantry" | "drinks" -> 0.07m
    | _ -> 0.19m

/// Three or more of a thing cost a tenth less.
let priceLine (line: BasketLine) =
    let discount = if line.Quantity >= 3 then 0.1m else 0m
    let net = toCents (line.Product.Price * decimal line.Quantity * (1m - discount)) // #net
    { Line = line; Net = net; Tax = toCents (net * taxRate line.Product) } // #tax

let price (basket: BasketLine list) = basket |> List.map priceLine
