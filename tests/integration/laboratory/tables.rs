//! `table` on the ways in which one table can be saved, and on files that are ambiguous or too large.

use crate::common::{Outcome, Scratch};

const EXPECTED: &str = "#{\"t\": [0.5, 1.0, 1.5], \"x\": [-1.25, (), 1234.5]}\n";

fn read(contents: impl AsRef<[u8]>, options: &str) -> Outcome {
    let scratch = Scratch::default();
    scratch.write("data.csv", contents);
    scratch.eval(&format!("print(table(\"data.csv\", #{{ {options} }}));"), &[])
}

#[test]
fn one_table_reads_alike_however_it_was_saved() {
    for contents in [
        "t,x\n0.5,-1.25\n1,\n1.5,1234.5\n",
        "\u{feff}t;x\r\n0,5;-1,25\r\n1;\r\n1,5;1.234,5",
        "t\tx\r0,5\t−1,25\r1\r1,5\t1\u{202f}234,5\r",
        "\"t\",\"x\"\n\"0.5\",\"-1.25\"\n\"1\",\"\"\n\"1.5\",\"1,234.5\"\n",
        "t,x\n\"0,5\",\"-1,25\"\n1,\n\"1,5\",\"1234,5\"\n",
        "sep=|\nt|x\n.5|-125e-2\n+1|\n1.5|1.2345E+03\n",
        "Drop, trial 1, Monday\nt;x\n0,5;-1,25\n1;\n1,5;1234,5\n",
        "Drop,\nMass,0.5\n,\nt,x\n\n0.5,-1.25\n,\n1,\n1.5,1234.5\n,\n\n",
        "Group:,B\nDate:,2026-01-02\n\nt,x\n0.5,-1.25\n1,\n1.5,1234.5\n",
        "Drop, trial 1\n\nt , x\n0.5 , -1.25\n1 , \n# paused\n1.5 , 1234.5\n",
        ",\"Drop\nMonday\",,\n,t,x,\n,0.5,-1.25,\n,1,,\n,1.5,1234.5,\n",
    ] {
        assert_eq!(read(contents, "").succeeds(), EXPECTED, "{contents}");
    }
    let utf16 = "\u{feff}t\tx\n0.5\t-1.25\n1\t\n1.5\t1234.5".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(read(utf16.collect::<Vec<_>>(), "").succeeds(), EXPECTED);
}

#[test]
fn one_column_no_rows_and_only_texts_are_tables_too() {
    for (contents, expected) in [
        ("x\n1,5\n2,25\n", r#"#{"x": [1.5, 2.25]}"#),
        ("Title\na,b\n1,5\n2,25\n", r#"#{"a": [1.0, 2.0], "b": [5.0, 25.0]}"#),
        ("a,b\n", r#"#{"a": [], "b": []}"#),
        ("Title\na;b\nx, y;z\n", r#"#{"a": ["x, y"], "b": ["z"]}"#),
        (",x\n0,7\n1,8\n", r#"#{"column 1": [0.0, 1.0], "x": [7.0, 8.0]}"#),
    ] {
        assert_eq!(read(contents, "").succeeds().trim(), expected, "{contents}");
    }
}

#[test]
fn a_doubtful_file_names_the_option_that_settles_it() {
    for (contents, status, message, options) in [
        ("0.5,-1.25\n1,\n1.5,1234.5\n", 1, "line 1 holds numbers", r#"headings: ["t", "x"]"#),
        ("t,x\ns,m\n0.5,-1.25\n1,\n1.5,1234.5\n", 1, "`headings: 1, from: 3`", "headings: 1, from: 3"),
        ("Group:,B\nDay:,Monday\nt,x\n0.5,-1.25\n1,\n1.5,1234.5\n", 1, "`headings: 3`", "headings: 3"),
        ("t;x\n0,5;-1,25\n1;n/a\n1,5;1234,5\n", 0, r#"line 3 holds "n/a"; give `missing"#, r#"missing: "n/a""#),
        ("t,x\n0.5,-1.25\n1,\n1.5,1234.5\nTotal,1233.25\n", 0, "`from` or `to`", "to: 4"),
    ] {
        read(contents, "").ends_with(status, message);
        assert_eq!(read(contents, options).succeeds(), EXPECTED, "{contents}");
    }
    read("a;b\n1;1,234\n", "").ends_with(1, r#""1,234" on line 2 may have a decimal mark"#);
    assert!(read("a;b\n1;1,234\n", r#"decimal: ",""#).succeeds().contains("[1.234]"));
    assert!(read("a;b\n1;1,234\n", r#"decimal: ".""#).succeeds().contains("[1234.0]"));
    assert!(read("a;b\n1;007\n", r#"text: "b""#).succeeds().contains("[\"007\"]"));
    read("t x\n1 2.5\n2 3.5\n", "").ends_with(1, "`separator: \" \"`");
    read("a,b\n1,2 m\n2,3 m\n", "").ends_with(0, "move the unit into the heading");
    assert_eq!(read("t  x\n 0.5  -1.25\n1\n1.5 1234.5\n", r#"separator: " ""#).succeeds(), EXPECTED);
    read("name,2020\nx,1\ny,3\n", "").ends_with(1, "`headings: 1`");
    assert!(read("name,2020\nx,1\ny,3\n", "headings: 1").succeeds().contains("\"2020\": [1.0, 3.0]"));
    read("a,a\n1,2\n", "").ends_with(0, r#"named "a (2)""#);
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    read("a;b\n1;1,5\n2;2.5\n", "").ends_with(1, "decimal point on line 3, and a decimal comma on line 2");
    read("a,b\n1,2\n\n3,4,5\n6,7\n8,9\n", "").ends_with(1, "line 4 has 3 cells");
    read("t,x\n1,2\n2,3,4\n3,5\n", "").ends_with(1, "line 3 has 3 cells");
    read("t,x\n0,5,1,2\n1,0,2,4\n", "").ends_with(1, "put its decimal commas in quotes");
    read("a,b\n1,2\n3,\"x\n4,5\n", "").ends_with(1, "a quote on line 3");
    read(b"a,b\n1,\xb0C\n", "").ends_with(1, "line 2 is not UTF-8");
    read("\n,\n", "").ends_with(1, "it has no rows");
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let scratch = Scratch::default();
    std::fs::File::create(scratch.path("big.csv")).unwrap().set_len((64 << 20) + 1).unwrap();
    scratch.eval(r#"table("big.csv")"#, &[]).ends_with(1, "at most 64 MiB");
    read("a,".repeat(20_000), "").ends_with(1, "at most 16384 columns");
    read("a,".repeat(10_000) + "\n1".repeat(1000).as_str(), "headings: 1").ends_with(1, "at most 8388608 cells");
}

#[test]
fn what_row_writes_is_read_back() {
    let scene = r#"
        let columns = #{
            "-a;b": [1.234, -1e-300, INF], code: ["007", "1", ()], note: ["=1+1", " say \"hi\",\nthen; ", "it's"]
        };
        for i in 0..3 {
            let cells = #{};
            for name in columns.keys() { cells[name] = columns[name][i]; }
            row("out.csv", cells);
        }
        assert(table("out.csv").to_string() == columns.to_string(), table("out.csv").to_string());"#;
    Scratch::default().eval(scene, &[]).succeeds();
}
