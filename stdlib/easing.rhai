fn smooth(t) { smoothstep(0, 1, t) }
