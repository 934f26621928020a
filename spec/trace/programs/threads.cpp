/* C++ threads that share a mutex. */
#include "work.h"

#include <mutex>
#include <thread>
#include <vector>

static std::mutex table;

static void update() {
    std::lock_guard<std::mutex> guard(table); /* planted: lock */
    work(6);
}

int main() {
    std::vector<std::thread> threads;
    int count = getenv("WORKERS") ? workers() : (int)std::thread::hardware_concurrency();
    for (int i = 0; i < count; i++)
        threads.emplace_back([count] {
            for (int item = 0; item < 64 / count; item++) {
                work(16);
                update();
            }
        });
    for (auto &thread : threads)
        thread.join();
}
