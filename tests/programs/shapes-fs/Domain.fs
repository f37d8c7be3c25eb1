namespace Shapes

type Order =
    { Number: int }
    member this.Next = this.Number + 1

type Tagged<'T> = { Value: 'T }

type Receipt = { Total: int64 }

type Voucher = { Code: int64 }

type OrderId = OrderId of int

type Stage =
    | Browsing
    | Paid of cents: int

type Refund =
    | Asked of reason: int
    | Paid of back: int64

type Quote =
    | Open of days: int
    | Paid of quoted: int64

type Invoice =
    | Due of days: int
    | Paid of billed: int64

type Tree<'T> =
    | Leaf of 'T
    | Fork of Tree<'T> * Tree<'T>

[<Struct>]
type Money = { Units: int64 }

[<Struct>]
type Slot =
    | Free
    | Taken of owner: int

type Ticker(start: int) =
    let mutable rate = start
    let log (text: string) = System.Console.WriteLine(text + string rate)
    member _.Rate = rate // #first-member
    member _.Bump() = log "bump"

module Fees =
    let inline waiver (days: int) : obj =
        box (fun (cents: int) ->
            System.Console.WriteLine cents
            cents * days)
