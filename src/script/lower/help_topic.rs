//! `Tokens::is_help_topic` tells the command `help for` from an expression such as `help + 1`, in which `help` is a
//! variable.

use super::tokens::Tokens;
use rhai::Token;

impl Tokens<'_> {
    /// Whether the token after `help` starts a topic. That is so whenever the two could not be valid Rhai.
    pub fn is_help_topic(&self, index: usize) -> bool {
        let is_last = matches!(self.token(index + 1), Token::EOF | Token::SemiColon);
        match self.token(index) {
            Token::EOF => false,
            Token::Identifier(_) | Token::Reserved(_) | Token::StringConstant(_) => true,
            Token::Equals | Token::Bang => is_last,
            operator if operator.precedence().is_some() || operator.is_op_assignment() => is_last,
            _ => self.text_of(index..index + 1).starts_with(char::is_alphabetic),
        }
    }
}
