//! A device's UUID and PCI address, in the same form on every backend, so that a program can tell
//! that two backends list the same hardware.

/// The bytes that AMD's drivers give for a GPU that has no UUID. Other drivers give zeros.
const AMDS_PLACEHOLDER: [u8; 16] = *b"XX\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// The UUID that a driver reported, or `None` if the bytes are its placeholder for having none.
pub fn uuid<B: bytemuck::Pod>(bytes: [B; 16]) -> Option<[u8; 16]> {
    let uuid = bytemuck::cast_slice(&bytes).try_into().ok();
    uuid.filter(|uuid| ![[0; 16], AMDS_PLACEHOLDER].contains(uuid))
}

/// A PCI address as Linux writes it, such as `0000:3b:00.0`.
pub fn pci_address([domain, bus, device, function]: [u32; 4]) -> String {
    format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
}

/// Brings a driver's text for a PCI address, which may differ in case and in width, into the form
/// of [`pci_address`].
pub fn parse_pci_address(text: &str) -> Option<String> {
    let numbers = text.split([':', '.']).map(|part| u32::from_str_radix(part, 16).ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok().map(pci_address)
}
