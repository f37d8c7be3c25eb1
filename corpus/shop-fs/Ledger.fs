/// Remembers recent business, for the help desk.
module Shop.Ledger

open System.Collections.Generic

/// The leak: only the fixed build ever takes an entry out.
let recent = Queue<LedgerEntry>() // #recent

let private add (entry: LedgerEntry) =
    recent.Enqueue entry // #leak
#if FIXED
    if recent.Count > 1000 then recent.Dequeue() |> ignore // #fix
#endif

let noteSale (invoice: Invoice) =
    add (Invoiced invoice) // #new-invoiced

let noteRefund (invoice: Invoice) =
    add (Refunded(invoice.Number, invoice.Total)) // #new-refunded
