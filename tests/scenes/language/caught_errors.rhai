// What `catch` receives speaks in the script's own names.
import "modules/helper" as helper;
let b = ball(1);
let list = [1];
for mistake in [|| b.mass = -1, || helper::broken(), || list[b], || list[vec(1, 2)]] {
    let text = "";
    try { mistake.call(); } catch (error) { text = `${error}`; }
    assert(text != "" && "__" !in text && "::" !in text, text);
}
