use laneguard::prelude::*;

#[gpu]
mod even {
    use super::odd::ONE; //~ cycle
    pub const TWO: u32 = 2 * ONE;
}

#[gpu]
mod odd {
    use super::even::TWO; //~ cycle
    pub const ONE: u32 = 1;
    pub const THREE: u32 = TWO + ONE;
}
