// Usage: from_cpp FOLDER. It runs the tests of main.c, and those of the rules for threads and forks.

#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>
#include <vector>

#include "meshes.h"
#include "misuse.h"
#include "pairs.h"
#include "scenes.h"
#include "untangling.h"

constexpr size_t THREADS = 8;

template <typename Work> static void on_threads(Work work) {
    std::vector<std::thread> threads;
    for (size_t index = 0; index < THREADS; index++) threads.emplace_back(work, index);
    for (auto &thread : threads) thread.join();
}

static void each_thread_has_its_own_message() {
    on_threads([](size_t index) {
        const auto kind = exact_ccd_kind(10 + index);
        for (int round = 0; round < 1000; round++) {
            double time;
            FAILS(INVALID_ARGUMENT, std::to_string(kind).c_str(),
                  exact_ccd_toi(kind, xyz(ABOVE, 4), xyz(BELOW, 4), 0, 1, &time));
        }
    });
}

static void clones_work_at_once_and_a_shared_mesh_answers_or_is_busy() {
    sheets *scene = new_sheets();
    std::vector<exact_ccd_mesh *> clones(THREADS);
    for (auto &clone : clones) OK(exact_ccd_mesh_clone(scene->mesh, &clone));
    on_threads([&](size_t index) {
        exact_ccd_impact first;
        const auto start = xyz(scene->start, VERTICES), end = xyz(scene->end, VERTICES);
        const auto status = exact_ccd_mesh_first_impact(scene->mesh, start, end, nullptr, &first);
        CHECK(status == EXACT_CCD_BUSY || (status == EXACT_CCD_OK && first.time == 0.25));
        sheets_meet_at_a_quarter(clones[index], scene);
        exact_ccd_mesh_free(clones[index]);
    });
    free_sheets(scene);
}

// The parent has used its pool by now. Each child uses the mesh that it inherits, and has a child of its own.
static void a_forked_process_can_query(const sheets *scene, int generations) {
    sheets_meet_at_a_quarter(scene->mesh, scene);
    if (generations == 0) return;
    const pid_t child = fork();
    if (child == 0) {
        // A child that waits for its parent's threads would never end.
        alarm(120);
        a_forked_process_can_query(scene, generations - 1);
        _exit(EXIT_SUCCESS);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    row *linear = read_rows(arguments[1], "generated.csv", LINEAR_COUNT);
    on_threads([&](size_t first) {
        for (size_t i = first; i < LINEAR_COUNT; i += THREADS) pair_has_its_known_answer(linear + i);
    });
    test_pairs(arguments[1], linear);
    free(linear);
    test_meshes();
    test_misuse();
    test_scenes();
    test_untangling();
    each_thread_has_its_own_message();
    clones_work_at_once_and_a_shared_mesh_answers_or_is_busy();
    sheets *scene = new_sheets();
    a_forked_process_can_query(scene, 2);
    free_sheets(scene);
    puts("The known answers hold from C++, on many threads.");
}
