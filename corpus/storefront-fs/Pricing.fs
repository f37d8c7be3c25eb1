/// Prices an order. Its three steps repeat the same arithmetic in the ratio 6 : 3 : 1,
/// so a profiler should find 60%, 30% and 10% of the time in them.
module Storefront.Pricing

open System.Runtime.CompilerServices

/// Stands in for one step of a real model.
let inline simulate (state: uint64) = (state ^^^ (state >>> 29)) * 0x9E3779B97F4A7C15UL

[<MethodImpl(MethodImplOptions.NoInlining)>]
let fraudSurcharge (customer: int) (effort: int) =
    let mutable risk = uint64 customer
    for _ in 1 .. 6 * effort do risk <- simulate risk // #hot-fraud
    int (risk % 50UL)

/// The work is in the lambda, which runs once for each of the basket's three lines.
[<MethodImpl(MethodImplOptions.NoInlining)>]
let discountedTotal (basket: OrderLine list) (effort: int) =
    let prices =
        basket
        |> List.map (fun line -> // #discount-lambda
            let mutable offer = uint64 line.Product.Cents
            for _ in 1..effort do offer <- simulate offer // #hot-discount
            line.Quantity * (line.Product.Cents - int (offer % 20UL)))
    List.sum prices

[<MethodImpl(MethodImplOptions.NoInlining)>]
let shipping (customer: int) (effort: int) =
    let mutable route = uint64 customer
    for _ in 1..effort do route <- simulate route // #hot-shipping
    300 + int (route % 200UL)

let priceOrder (customer: int) (basket: OrderLine list) =
    // Orders differ in length, so that they do not fall into step with a sampler.
    let effort = 30_000 + 400 * (customer * 37 % 100)
    let surcharge = fraudSurcharge customer effort // #call-fraud
    let goods = discountedTotal basket effort // #call-discount
    let delivery = shipping customer effort // #call-shipping
    surcharge + goods + delivery
