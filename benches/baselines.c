/* What docs/performance.md compares gridmill with: only reading, and the textbook solvers.
 *
 *   cc -O3 -march=native -fopenmp baselines.c -o baselines
 *
 *   baselines read FILE      maps the file and XORs every word of it, on all cores
 *   baselines files DIR      opens and reads every file in a directory, on all cores
 *   baselines square PBM     the side of the largest square, by the two-row recurrence
 *   baselines rect PBM       the area of the largest rectangle, by a stack of rising heights
 *   baselines omok TEXT      the deciding ply of each 19x19 game of judge text, stone by stone
 *
 * The solvers use one thread, and take only files as `gridmill gen` writes them.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const uint8_t *bytes;
    size_t length;
} Mapped;

typedef struct {
    const uint8_t *bits;
    long rows, cols;
} Pbm;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "baselines: cannot use %s\n", what);
        exit(1);
    }
}

static Mapped map(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY);
    require(file >= 0 && fstat(file, &status) == 0, path);
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, file, 0);
    require(bytes != MAP_FAILED, path);
    return (Mapped){bytes, status.st_size};
}

static Pbm map_pbm(const char *path) {
    Mapped file = map(path);
    char header[32] = {0};
    int end = 0;
    Pbm pbm;
    memcpy(header, file.bytes, file.length < 31 ? file.length : 31);
    require(sscanf(header, "P4 %ld %ld%n", &pbm.cols, &pbm.rows, &end) == 2, path);
    pbm.bits = file.bytes + end + 1;
    return pbm;
}

static int cell(Pbm pbm, long row, long col) {
    return pbm.bits[row * ((pbm.cols + 7) / 8) + col / 8] >> (7 - col % 8) & 1;
}

static uint64_t read_mapped(const char *path) {
    Mapped file = map(path);
    const uint64_t *words = (const uint64_t *)file.bytes;
    uint64_t folded = 0;
#pragma omp parallel for reduction(^ : folded)
    for (size_t index = 0; index < file.length / 8; index++) folded ^= words[index];
    return folded;
}

static uint64_t read_files(const char *path) {
    struct dirent **names;
    int count = scandir(path, &names, NULL, NULL), folder = open(path, O_RDONLY);
    require(count >= 0, path);
    uint64_t total = 0;
#pragma omp parallel for reduction(+ : total) schedule(dynamic, 128)
    for (int index = 0; index < count; index++) {
        char buffer[1 << 16];
        int file = openat(folder, names[index]->d_name, O_RDONLY);
        for (ssize_t got; (got = read(file, buffer, sizeof buffer)) > 0;) total += got;
        close(file);
    }
    return total;
}

static uint64_t largest_square(const char *path) {
    Pbm pbm = map_pbm(path);
    int *above = calloc(pbm.cols + 1, sizeof(int)), *here = calloc(pbm.cols + 1, sizeof(int));
    int best = 0;
    for (long row = 0; row < pbm.rows; row++) {
        for (long col = 0; col < pbm.cols; col++) {
            int least = above[col] < above[col + 1] ? above[col] : above[col + 1];
            if (here[col] < least) least = here[col];
            here[col + 1] = cell(pbm, row, col) ? least + 1 : 0;
            if (here[col + 1] > best) best = here[col + 1];
        }
        int *spare = above;
        above = here;
        here = spare;
    }
    return best;
}

static uint64_t largest_rectangle(const char *path) {
    Pbm pbm = map_pbm(path);
    /* One more column, always of height 0, empties the stack at the end of each row. */
    int *heights = calloc(pbm.cols + 1, sizeof(int)), *rising = calloc(pbm.cols + 1, sizeof(int));
    uint64_t best = 0;
    for (long row = 0; row < pbm.rows; row++) {
        for (long col = 0; col < pbm.cols; col++) heights[col] = cell(pbm, row, col) ? heights[col] + 1 : 0;
        int depth = 0;
        for (long col = 0; col <= pbm.cols; col++) {
            while (depth > 0 && heights[rising[depth - 1]] >= heights[col]) {
                uint64_t height = heights[rising[--depth]];
                uint64_t width = depth > 0 ? col - rising[depth - 1] - 1 : col;
                if (height * width > best) best = height * width;
            }
            rising[depth++] = col;
        }
    }
    return best;
}

static int next_number(const uint8_t **at, const uint8_t *end) {
    int number = 0;
    while (*at < end && **at < '0') ++*at;
    if (*at == end) return -1;
    while (*at < end && **at >= '0') number = 10 * number + (*(*at)++ - '0');
    return number;
}

/* Rows and columns count from 1, so an empty border ends every row of stones. */
enum { SIDE = 21 };

static int makes_five(const char *board, int point) {
    const int steps[] = {1, SIDE - 1, SIDE, SIDE + 1};
    for (int direction = 0; direction < 4; direction++) {
        int stones = 1, step = steps[direction];
        for (int at = point + step; board[at] == board[point]; at += step) stones++;
        for (int at = point - step; board[at] == board[point]; at -= step) stones++;
        if (stones == 5) return 1;
    }
    return 0;
}

static uint64_t replay(const char *path) {
    Mapped file = map(path);
    const uint8_t *at = file.bytes, *end = at + file.length;
    uint64_t games = 0;
    for (int moves; (moves = next_number(&at, end)) >= 0; games++) {
        char board[SIDE * SIDE] = {0};
        int decided = -1;
        for (int ply = 1; ply <= moves; ply++) {
            int row = next_number(&at, end), col = next_number(&at, end);
            if (decided >= 0) continue;
            require(row >= 1 && row <= 19 && col >= 1 && col <= 19, path);
            board[row * SIDE + col] = 1 + ply % 2;
            if (makes_five(board, row * SIDE + col)) decided = ply;
        }
        printf("%d\n", decided);
    }
    return games;
}

int main(int count, char **arguments) {
    const struct {
        const char *name;
        uint64_t (*run)(const char *);
    } commands[] = {
        {"read", read_mapped},       {"files", read_files}, {"square", largest_square},
        {"rect", largest_rectangle}, {"omok", replay},
    };
    for (size_t index = 0; count == 3 && index < sizeof commands / sizeof *commands; index++) {
        if (strcmp(arguments[1], commands[index].name) == 0) {
            printf("%llu\n", (unsigned long long)commands[index].run(arguments[2]));
            return 0;
        }
    }
    fputs("usage: baselines read|files|square|rect|omok PATH\n", stderr);
    return 2;
}
