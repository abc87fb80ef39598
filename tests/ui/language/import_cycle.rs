use laneguard::prelude::*;

#[gpu] //~ cannot find
mod even { //~ unresolved import
    use super::odd::ONE; //~ not in a cycle
    pub const TWO: u32 = 2 * ONE;
}

#[gpu]
mod odd { //~ unresolved import
    use super::even::TWO; //~ not in a cycle
    pub const ONE: u32 = 1;
    pub const THREE: u32 = TWO + ONE;
}
