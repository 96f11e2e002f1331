// Usage: from_c FOLDER, where the folder has generated.csv and rigid.csv.

#include "meshes.h"
#include "misuse.h"
#include "pairs.h"
#include "scenes.h"
#include "untangling.h"

int main(int count, char **arguments) {
    CHECK(count == 2 && exact_ccd_last_error()[0] == 0);
    row *linear = read_rows(arguments[1], "generated.csv", LINEAR_COUNT);
    for (size_t i = 0; i < LINEAR_COUNT; i++) pair_has_its_known_answer(linear + i);
    test_pairs(arguments[1], linear);
    free(linear);
    test_meshes();
    test_misuse();
    test_scenes();
    test_untangling();
    printf("The known answers hold from C, with version %s.\n", exact_ccd_version());
}
