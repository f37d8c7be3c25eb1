module Storefront.Catalog

let priceList = [ for n in 1..500 -> $"SKU-{n},{100 + n * 37 % 9900}" ]

let parseProduct (row: string) =
    match row.Split(',') with
    | [| sku; cents |] -> Some { Sku = sku; Cents = int cents } // #new-product
    | _ -> None

let products = priceList |> List.choose parseProduct |> Array.ofList

/// Every customer buys three products.
let basketOf (customer: int) =
    [ for n in 1..3 do
          let product = products[customer * n * 7 % products.Length]
          { Product = product; Quantity = n } ] // #new-order-line
