//! The same workloads, written by hand for other tools.

mod threads;

use std::ffi::c_void;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use libloading::Library;

use crate::Result;

pub type Memory = *mut c_void;
type Workload = unsafe extern "C" fn(arrays: *const Memory, size: usize, variant: usize);

#[derive(Clone, Copy)]
pub enum Baseline {
    Cuda(&'static Library),
    Dpcpp(&'static Library),
    Rayon,
}

/// Compiles `source` to a shared library, unless that has been done, and loads it.
fn compile(compiler: &Path, options: &str, file: &str, source: &str) -> Result<&'static Library> {
    let folder = env::current_exe()?.with_file_name("baselines");
    let (input, output) = (folder.join(file), folder.join(file).with_extension("so"));
    let text = format!("// {} {options}\n{source}", compiler.display());
    if !output.exists() || fs::read_to_string(&input).is_ok_and(|old| old != text) {
        eprintln!("compiling {file}");
        fs::create_dir_all(&folder).and_then(|()| fs::write(&input, text))?;
        let _ = fs::remove_file(&output);
        let status = Command::new(compiler)
            .args(options.split(' '))
            .arg(input)
            .arg("-o")
            .arg(&output)
            .status();
        if !status.map_err(|why| format!("cannot run {}: {why}", compiler.display()))?.success() {
            return Err(format!("cannot compile {file}").into());
        }
    }
    // SAFETY: it is our own code.
    Ok(Box::leak(Box::new(unsafe { Library::new(output)? })))
}

impl Baseline {
    pub fn cuda() -> Result<Self> {
        let toolkit = Path::new("/usr/local/cuda/bin/nvcc");
        let nvcc = if toolkit.exists() { toolkit } else { Path::new("nvcc") };
        let options = "-O3 -std=c++17 -arch=native -shared -Xcompiler -fPIC";
        compile(nvcc, options, "gpu.cu", include_str!("gpu.cu")).map(Self::Cuda)
    }

    /// Its default would approximate division and square roots, which no other side does.
    pub fn dpcpp() -> Result<Self> {
        let options = "-fsycl -O3 -fp-model=precise -shared -fPIC";
        compile(Path::new("icpx"), options, "dpcpp.cpp", include_str!("dpcpp.cpp")).map(Self::Dpcpp)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cuda(_) => "CUDA C++",
            Self::Dpcpp(_) => "DPC++",
            Self::Rayon => "rayon",
        }
    }

    /// How many ways it has to run a workload. The fastest counts.
    pub fn variants(self) -> usize {
        if matches!(self, Self::Cuda(_)) { 3 } else { 1 }
    }

    /// # Safety
    /// The function has this type.
    unsafe fn function<F: Copy>(self, name: &str) -> Option<F> {
        let (Self::Cuda(library) | Self::Dpcpp(library)) = self else { return None };
        // SAFETY: the caller's promise.
        Some(*unsafe { library.get::<F>(name) }.expect("each library has every function"))
    }

    pub fn array(self, bytes: &[u8]) -> Array {
        // SAFETY: that is its type, and it copies so many bytes.
        unsafe {
            match self.function::<unsafe extern "C" fn(*const u8, usize) -> Memory>("create") {
                Some(create) => Array {
                    of: self,
                    memory: create(bytes.as_ptr(), bytes.len()),
                    len: bytes.len(),
                    _host: Vec::new(),
                },
                None => {
                    let mut _host: Vec<u128> = bytemuck::pod_collect_to_vec(bytes);
                    Array { of: self, memory: _host.as_mut_ptr().cast(), len: bytes.len(), _host }
                }
            }
        }
    }

    /// A function that starts the workload with a variant.
    ///
    /// # Safety
    /// The arrays are this baseline's, suit the workload at this size, and outlive its runs.
    pub unsafe fn starter(self, name: &str, arrays: &[Array], size: usize) -> impl Fn(usize) {
        let memory = Vec::from_iter(arrays.iter().map(|array| array.memory));
        // SAFETY: that is every workload's type.
        let function = unsafe { self.function::<Workload>(name) };
        // SAFETY: the caller's promise.
        move |variant| unsafe {
            match function {
                Some(function) => function(memory.as_ptr(), size, variant),
                None => threads::run(name, &memory, size),
            }
        }
    }

    pub fn waiter(self) -> impl Fn() -> Result {
        // SAFETY: that is its type.
        let finish = unsafe { self.function::<extern "C" fn() -> bool>("finish") };
        move || {
            if finish.is_none_or(|finish| finish()) {
                Ok(())
            } else {
                Err("the baseline failed".into())
            }
        }
    }
}

pub struct Array {
    of: Baseline,
    memory: Memory,
    len: usize,
    _host: Vec<u128>,
}

impl Array {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.len];
        // SAFETY: that is its type, and both sides are as long.
        unsafe {
            match self.of.function::<unsafe extern "C" fn(*mut u8, Memory, usize)>("fetch") {
                Some(fetch) => fetch(bytes.as_mut_ptr(), self.memory, self.len),
                None => bytes.as_mut_ptr().copy_from(self.memory.cast(), self.len),
            }
        }
        bytes
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: that is its type, and the memory is ours.
        unsafe {
            self.of
                .function::<unsafe extern "C" fn(Memory)>("destroy")
                .inspect(|destroy| destroy(self.memory))
        };
    }
}
