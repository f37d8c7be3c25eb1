module Shop.Catalogue

open System
open System.IO

let private csv = File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "catalogue.csv"))

let parseProduct (row: string) =
    let fields = row.Split(',') // #split-row
    let price = decimal fields[3] // #parse-price
    let rating = float fields[4] // #parse-rating
    { Sku = fields[0]; Name = fields[1]; Department = fields[2]; Price = price; Rating = rating } // #new-product

let parse (text: string) =
    text.Split('\n', StringSplitOptions.RemoveEmptyEntries) // #split-rows
    |> Array.skip 1
    |> Array.map parseProduct

#if FIXED
let private parsed = parse csv
let products () = parsed
#else
/// The slow part: this looks like a lookup, but parses the whole file at each call.
let products () = parse csv // #parse-again
#endif
