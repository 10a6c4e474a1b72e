# The name of each website, and its greeting.
websites:
  blog: Read on
  shop: Come in
