for i in 1..4 { let step = i / 60; }
