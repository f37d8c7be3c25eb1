/// Each workload reads with one library and writes with another.
module Workloads

open FParsec
open FSharp.Data
open MathNet.Numerics
open NodaTime

type IWorkload =
    abstract Read: unit -> float list
    abstract Write: float list -> string

type Formulas() =
    let text = String.concat "; " [ for i in 1..120 -> $"({i} + 2.5) * ({i % 7} - 1) / 3" ]
    let operators = OperatorPrecedenceParser<float, unit, unit>()
    let formulas = sepBy operators.ExpressionParser (pchar ';' .>> spaces)

    do
        operators.TermParser <- (pfloat <|> between (pchar '(') (pchar ')') operators.ExpressionParser) .>> spaces

        for symbol, precedence, apply in [ "+", 1, (+); "-", 1, (-); "*", 2, (*); "/", 2, (/) ] do
            operators.AddOperator(InfixOperator(symbol, spaces, precedence, Associativity.Left, apply))

    interface IWorkload with
        member _.Read() =
            match run formulas text with
            | Success(values, _, _) -> values
            | Failure(message, _, _) -> failwith message

        member _.Write values =
            let xs = Array.init values.Length float
            let fit = Fit.Polynomial(xs, Array.ofList values, 9)
            (String.concat " " (Array.map string fit)).PadRight 200

type Orders() =
    let json =
        "[" + String.concat "," [ for i in 1..100 -> $"""{{"id":{i},"tags":["a","b"],"at":{i * 86400}.5}}""" ] + "]"

    let zone = DateTimeZoneProviders.Tzdb["Europe/Paris"]
    let pattern = Text.ZonedDateTimePattern.CreateWithInvariantCulture("dddd d MMMM uuuu HH:mm x", null)

    interface IWorkload with
        member _.Read() =
            [ for order in JsonValue.Parse(json).AsArray() -> order.GetProperty("at").AsFloat() ]

        member _.Write times =
            times
            |> List.map (fun time -> pattern.Format(Instant.FromUnixTimeSeconds(int64 time).InZone zone))
            |> String.concat "\n"
