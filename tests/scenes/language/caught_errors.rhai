// What `catch` receives from the language's words speaks in the script's own names.
import "../modules/expect" as expect;

let b = ball(1);
let list = [1];
let mistakes = [
    [|| b.mass = -1, "mass vol(1) cannot be -1"],
    [|| mass vol(b) *= "two", "not found: * (f64, "],
    [|| b.sped, "vol(1) has no property `sped`"],
    [|| list[0] / b, "not found: / (i64, vol)"],
];
for mistake in mistakes {
    let text = expect::error(mistake[0], mistake[1]);
    assert("__" !in text && "::" !in text, text);
}
