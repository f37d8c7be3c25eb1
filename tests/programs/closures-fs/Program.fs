// Closures that the compiler names by line. A test rebuilds it with the "edit:" comments made code.
module Program

open System.Runtime.CompilerServices

[<MethodImpl(MethodImplOptions.NoInlining)>]
let spin (steps: int64) =
    let mutable hash = steps
    let mutable left = steps
    while left > 0L do
        hash <- (hash ^^^ (hash >>> 7)) * 6364136223846793005L + 1L
        left <- left - 1L
    hash &&& 1L

let run () =
    [ 100_000L ]
    //edit: |> List.map (fun n -> n + spin (6L * n))
    |> List.map (fun n -> n + spin (20L * n))
    |> List.map (fun n -> n + spin (2L * n))
    |> List.map (fun n -> n + spin (8L * n))
    |> List.sum

let lines () =
    let priced = List.map (fun n -> n + spin (4L * n)) [ 100_000L ]
    List.sum priced

[<EntryPoint>]
let main _ =
    for _ in 1..150 do
        run () + lines () |> ignore
    0
