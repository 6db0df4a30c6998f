fn half(x) { x * }
