/// The F# twin of libraries-cs, with the same arguments and variants.
module Program

open System.Runtime.CompilerServices
open System.Runtime.InteropServices
open Workloads

[<DllImport("libc")>]
extern int clock_gettime(int clock, int64[] time)

let threadSeconds () =
    let time = [| 0L; 0L |]
    clock_gettime (3, time) |> ignore
    float time[0] + float time[1] / 1e9

let gate = obj ()
let recent: obj[] = Array.zeroCreate 64
let mutable visits = 0L

[<MethodImpl(MethodImplOptions.NoInlining)>]
let load (workload: IWorkload) =
    match workload.Read() with
    | [] -> [ 0.0 ]
    | values -> values

let remember (text: string) copies =
    for i in 1..copies do
        recent[i % recent.Length] <- (text + string i).ToCharArray()

let visit times =
    for _ in 1..times do
        lock gate (fun () -> visits <- visits + 1L)

let checksum (text: string) passes =
    let mutable hash = 0L
    for _ in 1..passes do
        for letter in text do
            hash <- (hash ^^^ int64 letter) * 1099511628211L
    hash

let digest (text: string) passes =
    let mutable hash = 0L
    for _ in 1..passes do
        for letter in text do
            hash <- (hash ^^^ int64 letter) * 1099511628211L
    hash

let round (workload: IWorkload) variant extra =
    let extraOf regression = if variant = regression then extra else 0
    let mutable values = if variant = "extracted" then load workload else workload.Read()
    for _ in 1 .. extraOf "twice" do
        values <- workload.Read() // #twice
    let quarter = List.take (values.Length / 4) values
    for _ in 1 .. extraOf "spread" do
        values <- quarter @ values
    let text = workload.Write(values).Substring(0, 200) // #spread
    remember text (4 + 40 * extraOf "alloc") // #alloc
    visit (50 + 500 * extraOf "lock") // #lock
    let passes = 40 + 20 * extraOf "hot"
    1L + (if variant = "renamed" then digest text passes else checksum text passes) // #hot

[<EntryPoint>]
let main args =
    let workload: IWorkload = if args[0] = "formulas" then Formulas() else Orders()
    let rounds, variant, dose = int args[1], args[2], float args[3]
    let seconds = [| 0.0; 0.0 |]
    let mutable sum = 0L
    for number in 0 .. rounds - 1 do
        let extra =
            if dose < 0 then number % 2 * int -dose else int (float (number + 1) * dose) - int (float number * dose)
        let start = if dose < 0 then threadSeconds () else 0.0
        sum <- sum + round workload variant extra
        if dose < 0 && number > 20 then
            seconds[number % 2] <- seconds[number % 2] + threadSeconds () - start
    System.Console.WriteLine $"{seconds[0]} {seconds[1]} {sum}"
    0
