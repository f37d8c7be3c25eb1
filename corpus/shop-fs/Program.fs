module Shop.Program

open System

[<Literal>]
let OrdersPerRound = 2000

let serve (order: int) =
    let products = Catalogue.products () // #call-catalogue
    let basket = Basket.pick products order // #call-basket
    let lines = Pricing.price basket // #call-pricing
    let invoice = Invoices.render order lines // #call-invoice
    Ledger.noteSale invoice
    if order % 20 = 0 then Ledger.noteRefund invoice
    invoice

let serveRound (round: int) =
    let orders = seq { (round - 1) * OrdersPerRound + 1 .. round * OrdersPerRound }
    let takings = orders |> Seq.sumBy (fun order -> (serve order).Total)
    printfn "round %d: took %.2f, %d ledger entries" round takings Ledger.recent.Count

/// Usage: shop-fs [ROUNDS | --invoice NUMBER]
/// Without arguments, it serves a round for each line of standard input.
[<EntryPoint>]
let main args =
    match args with
    | [| "--invoice"; number |] -> printfn "%s" (serve (int number)).Text
    | [| rounds |] -> for round in 1 .. int rounds do serveRound round
    | _ ->
        printfn "ready"
        let mutable round = 1
        while not (isNull (Console.ReadLine())) do // #stdin
            serveRound round
            round <- round + 1
    0
