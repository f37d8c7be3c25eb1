module Shop.Invoices

let renderLine (priced: PricedLine) =
    let product = priced.Line.Product
    sprintf "%-8s %-34s %d x %6.2f %8.2f" product.Sku product.Name priced.Line.Quantity product.Price priced.Net // #render-line

let render (number: int) (lines: PricedLine list) =
    let tax = lines |> List.sumBy (fun line -> line.Tax)
    let total = tax + (lines |> List.sumBy (fun line -> line.Net))
    let body = lines |> List.map renderLine |> String.concat "\n" // #render-lines
    let text = sprintf "Invoice %06d\n%s\nTax %.2f\nTotal %.2f" number body tax total // #render-text
    { Number = number; Total = total; Text = text } // #new-invoice
