module Storefront.Program

open System

/// Serves the next 1,000 customers, and returns what they paid.
let serveRound (round: int) (isFixed: bool) =
    let mutable takings = 0
    for customer in (round - 1) * 1000 + 1 .. round * 1000 do
        let basket = Catalog.basketOf customer
        let cents = Pricing.priceOrder customer basket // #call-price
        Sessions.remember customer basket cents
        if isFixed then Sessions.forgetOld customer
        takings <- takings + cents
    takings

/// Usage: storefront-fs [--fixed] [ROUNDS]
/// Without ROUNDS, it serves a round for each line of standard input.
[<EntryPoint>]
let main args =
    let isFixed = Array.contains "--fixed" args
    let rounds = args |> Array.tryFind (fun arg -> arg <> "--fixed") |> Option.map int
    let isWanted round =
        match rounds with
        | Some last -> round <= last
        | None -> not (isNull (Console.ReadLine())) // #stdin

    Console.WriteLine "ready"
    let mutable round = 1
    while isWanted round do
        let takings = serveRound round isFixed
        Console.WriteLine $"round {round}: {takings} cents, {Sessions.sessions.Count} sessions"
        round <- round + 1
    0
