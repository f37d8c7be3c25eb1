module Storefront.Sessions

open System.Collections.Generic

/// The leak: nothing leaves this dictionary unless `forgetOld` is called.
let sessions = Dictionary<int, CustomerSession>() // #sessions

let remember (customer: int) (basket: OrderLine list) (cents: int) =
    let stage = CheckedOut cents // #new-checked-out
    let pages = Array.zeroCreate<byte> 4096 // #new-page-cache
    let session = { Customer = customer; Basket = basket; Stage = stage; PageCache = pages } // #new-session
    sessions[customer] <- session // #leak

/// The fix: keep only the latest 1,000 sessions.
let forgetOld (customer: int) =
    sessions.Remove(customer - 1000) |> ignore // #fix
