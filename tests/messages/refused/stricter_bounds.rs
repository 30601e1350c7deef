use sycl::device;

#[device]
struct Single<T>(Option<T>);

#[device]
impl<T> Iterator for Single<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.take()
    }
}

impl<T: Copy> IntoIterator for &Single<T> {
    type Item = T;
    type IntoIter = Single<T>;

    fn into_iter(self) -> Single<T> {
        Single(None)
    }
}

fn main() {}
