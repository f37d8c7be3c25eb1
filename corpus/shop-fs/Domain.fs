namespace Shop

type Product =
    { Sku: string
      Name: string
      Department: string
      Price: decimal
      Rating: float }

type BasketLine = { Product: Product; Quantity: int }

type PricedLine = { Line: BasketLine; Net: decimal; Tax: decimal }

type Invoice = { Number: int; Total: decimal; Text: string }

type LedgerEntry =
    | Invoiced of Invoice
    | Refunded of number: int * amount: decimal
