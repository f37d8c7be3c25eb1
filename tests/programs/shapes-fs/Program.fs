/// Each line of input makes a thousand more of every shape of type that F# has.
module Shapes.Program

open System

let kept = ResizeArray<obj>()
let mutable sink: obj = null

let neverCalled (n: int64) =
    kept.Add { Total = n } // #lowest-receipt
    kept.Add { Code = n } // #lowest-voucher

let neverCalledEither (n: int64) = kept.Add { Code = -n }

let keep (n: int) =
    kept.Add { Number = n } // #record
    kept.Add { Value = n } // #generic-record
    kept.Add {| Serial = n |} // #anonymous-record
    kept.Add(OrderId n) // #single-case
    kept.Add(Stage.Paid n) // #case
    kept.Add(Refund.Paid(int64 n)) // #namesake-case
    kept.Add(Leaf n) // #generic-case
    kept.Add Browsing
    kept.Add { Units = int64 n }
    kept.Add(Taken n)
    kept.Add(Ticker n)
    kept.Add(Array.zeroCreate<Order> 1)
    kept.Add [ n ]
    kept.Add { Code = int64 n }
    let fee = fun (cents: int) -> cents + n // #closure
    kept.Add fee
    let tax =
        fun (cents: int) -> // #long-closure
            let rate = cents + n
            rate * 2
    kept.Add tax
    kept.Add(Fees.waiver n) // #inlining
    let refund (cents: int) (days: int) = // #local-function
        Console.WriteLine(cents * n)
        cents + days
    kept.Add refund
    if n < 0 then kept.Add(refund 1 2 + refund 3 4)

let wait (first: Threading.Tasks.Task) (second: Threading.Tasks.Task) =
    task {
        do! first // #first-await
        do! second // #second-await
        return 1
    }

let churn () =
    for _ in 1 .. 20_000 do
        let never () = Threading.Tasks.TaskCompletionSource().Task
        sink <- wait (never ()) Threading.Tasks.Task.CompletedTask
        sink <- wait Threading.Tasks.Task.CompletedTask (never ())
    for n in 1L .. 500_000L do
        sink <- { Total = n } // #allocating-receipt
        if n % 500L = 0L then kept.Add sink
    for n in 1L .. 500_000L do sink <- Quote.Paid n // #quote
    for n in 1L .. 500_000L do sink <- Invoice.Paid n // #invoice

[<EntryPoint>]
let main _ =
    Console.WriteLine "ready"
    while not (isNull (Console.ReadLine())) do
        for n in 1 .. 1000 do keep n
        churn ()
        Console.WriteLine kept.Count
    0
