// Rust threads that share a mutex. `work` is as in work.h.
use std::{env, hint, sync::Mutex, thread, time::Duration};

extern "C" {
    fn clock_gettime(clock: i32, time: *mut [i64; 2]) -> i32;
}

fn thread_ms() -> f64 {
    const THREAD_CPU: i32 = 3;
    let mut time = [0; 2];
    unsafe { clock_gettime(THREAD_CPU, &mut time) };
    time[0] as f64 * 1e3 + time[1] as f64 / 1e6
}

fn work(ms: f64) {
    let ms = ms * env::var("SCALE").map_or(1.0, |scale| scale.parse().unwrap());
    if env::var("TWIN").is_ok() {
        return thread::sleep(Duration::from_secs_f64(ms / 1e3));
    }
    let end = thread_ms() + ms;
    while thread_ms() < end {
        for i in 0..10000 {
            hint::black_box(i);
        }
    }
}

fn main() {
    let count: usize = env::var("OMP_NUM_THREADS").unwrap().parse().unwrap();
    let table = Mutex::new(());
    thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(|| {
                for _ in 0..64 / count {
                    work(16.0);
                    let _guard = table.lock().unwrap(); // planted: lock
                    work(6.0);
                }
            });
        }
    });
}
