namespace Storefront

type Product = { Sku: string; Cents: int }

type OrderLine = { Product: Product; Quantity: int }

type Stage =
    | Browsing
    | CheckedOut of cents: int

type CustomerSession =
    { Customer: int
      Basket: OrderLine list
      Stage: Stage
      PageCache: byte[] }
