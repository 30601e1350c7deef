//! What tells one piece of hardware from another, in the same form on every backend.

/// What AMD's drivers give for a GPU that has no UUID. Others give zeros.
const AMDS_PLACEHOLDER: [u8; 16] = *b"XX\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// `None` for the bytes that stand for no UUID.
pub fn uuid<B: bytemuck::Pod>(bytes: [B; 16]) -> Option<[u8; 16]> {
    let uuid = bytemuck::cast_slice(&bytes).try_into().ok();
    uuid.filter(|uuid| ![[0; 16], AMDS_PLACEHOLDER].contains(uuid))
}

/// As Linux writes it.
pub fn pci_address([domain, bus, device, function]: [u32; 4]) -> String {
    format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
}

/// [`pci_address`], from a driver's text, which may differ in case and in width.
pub fn parse_pci_address(text: &str) -> Option<String> {
    let numbers = text.split([':', '.']).map(|part| u32::from_str_radix(part, 16).ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok().map(pci_address)
}
