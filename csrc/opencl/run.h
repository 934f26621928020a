/* What a built-in device kernel is, and the commands that it enqueues. Adding one takes a .cl file,
 * a .c file that launches it, and a line in kernels/table.h. */
#ifndef PL_OPENCL_RUN_H
#define PL_OPENCL_RUN_H

#include "kernels/reduce/reduce.h"
#include "opencl/buffer.h"

/* Defines the string pl_cl_NAME_source, which holds kernels/NAME.cl. */
#define PL_CL_EMBED(name)                                                                          \
    __asm__(".pushsection .rodata\n.globl pl_cl_" #name "_source\n.hidden pl_cl_" #name            \
            "_source\npl_cl_" #name "_source:\n.incbin \"csrc/opencl/kernels/" #name               \
            ".cl\"\n.byte 0\n.popsection");                                                        \
    extern const char pl_cl_##name##_source[]

enum { PL_CL_SHAPES = 5, PL_CL_VARIANTS = 4, PL_CL_FUNCTIONS = 6, PL_CL_PENDING = 32 };

/* The work-items in a group, and how much each takes on, in a unit of the kernel's own. */
typedef struct {
    int group, tile;
} pl_cl_shape;

typedef struct {
    const char *name;
    pl_cl_shape shapes[PL_CL_SHAPES + 1]; /* those that tuning tries, the default first */
} pl_cl_variant;

static inline int pl_cl_count_shapes(const pl_cl_variant *variant) {
    int count = 0;
    while (variant->shapes[count].group != 0)
        count++;
    return count;
}

/* Positions among a kernel's variants. On a CPU a group is one work-item with wide vectors. */
enum { PL_CL_FOR_CPU, PL_CL_FOR_GPU };

/* Products of about one size, which share a tuning: that of rows x depth times depth x cols. */
typedef struct {
    int64_t rows, depth, cols;
    bool is_large; /* the job is worth a tuning run */
} pl_cl_class;

typedef struct pl_cl_run pl_cl_run;

typedef struct {
    const char *name;       /* that of the pl_kernel, which plans and verifies for it */
    const char *sources[3]; /* they follow common.cl */
    void (*run)(pl_cl_run *run);
    pl_cl_variant variants[PL_CL_VARIANTS + 1];
    int64_t tuning_n;
    void (*set_tuning_options)(const pl_cl_run *run, pl_job *sample); /* NULL for the defaults */
    pl_cl_class (*class_of)(const pl_job *job);   /* NULL if one tuning serves every size */
    pl_reduction (*operation)(const pl_job *job); /* that joins its totals; NULL for a sum */
    bool counts;        /* its totals are counts, whatever the elements are */
    parlab_dtype dtype; /* that it computes in, if it takes no array */
} pl_cl_kernel;

extern const pl_cl_kernel *const pl_cl_kernels[]; /* in the order of pl_opencl_backend.kernels */
extern const char pl_cl_common_source[], pl_cl_probe_source[];

typedef enum {
    PL_CL_QUEUEING,
    PL_CL_UPLOAD,
    PL_CL_KERNEL,
    PL_CL_DOWNLOAD,
    PL_CL_PHASES
} pl_cl_phase;

/* After a failure the commands below do nothing, so a kernel need not check each. */
struct pl_cl_run {
    pl_cl_device *device;
    const pl_cl_kernel *kernel;
    int variant;
    pl_cl_shape shape;
    parlab_dtype dtype;
    pl_job *job;
    cl_mem in[PL_MOST_INPUTS], out;
    pl_status status;
    pl_error *error;
    double unit_work; /* the most for a compute unit in one launch */
    double seconds[PL_CL_PHASES];
    int64_t launches;

    cl_kernel functions[PL_CL_FUNCTIONS];
    cl_uint function_count;
    struct {
        cl_event event;
        pl_cl_phase phase;
    } pending[PL_CL_PENDING];
    int pending_count;
    double pending_work;
    cl_ulong last_end;
};

/* A .cl function takes its buffers first, then numbers of type long, and last `first_block`. */
typedef struct {
    cl_mem buffers[6];
    cl_long numbers[7];
} pl_cl_arguments;

/* A display's watchdog resets a GPU that is busy with one batch of launches for a second or two,
 * and Ctrl-C cannot stop a launch. So work is counted, and goes to the device a piece at a time.
 * Its unit is a multiplication and addition, and a byte to or from memory counts as four. */
static inline double pl_cl_work_to_move(const parlab_array *array, double times) {
    return 4 * times * (double)pl_array_bytes(array);
}

pl_status pl_cl_find_unit_work(pl_cl_run *run);

/* Runs groups that share this much work evenly, in as many launches as that takes. Every range has
 * one dimension. */
void pl_cl_launch(pl_cl_run *run, const char *function, int64_t groups, double work,
                  pl_cl_arguments arguments);

/* One launch of a kernel whose arguments are set. */
void pl_cl_enqueue(pl_cl_run *run, cl_kernel kernel, int64_t groups, double work);

void pl_cl_clear(pl_cl_run *run, cl_mem memory, size_t bytes);
void pl_cl_copy(pl_cl_run *run, cl_mem from, cl_mem to, size_t bytes);
void pl_cl_upload(pl_cl_run *run, const void *from, cl_mem to, size_t bytes);
void pl_cl_download(pl_cl_run *run, cl_mem from, void *to, size_t bytes); /* and waits */

/* Waits for the commands so far, and adds up their times. */
void pl_cl_settle(pl_cl_run *run);

/* The memory of a host's array, shared or else copied, in a buffer that the caller releases; and
 * that of a device array, unless it was closed. */
cl_mem pl_cl_stage(pl_cl_run *run, bool copies, const parlab_array *array, bool is_input,
                   pl_cl_buffer *buffer);
cl_mem pl_cl_resident(pl_cl_run *run, const pl_cl_buffer *buffer);

/* One of the device's PL_CL_SCRATCHES buffers, grown to this size. */
cl_mem pl_cl_scratch(pl_cl_run *run, int number, double bytes);

/* A vector cut into one block for each group: enough to fill the device, and few enough that their
 * results fit on the stack. A block's length is a multiple of every vector's. */
enum { PL_CL_MOST_BLOCKS = 2048 };
typedef struct {
    int64_t count, length;
} pl_cl_blocks;
pl_cl_blocks pl_cl_cut(const pl_cl_run *run, int64_t length);

/* The sum of the blocks' totals, which are of the .cl files' type TOTAL. */
pl_scalar pl_cl_add_totals(pl_cl_run *run, cl_mem totals, int64_t count);

/* These mirror LANES, ACROSS and DOWN in common.cl. */
int64_t pl_cl_lanes(const pl_cl_run *run);

static inline int64_t pl_cl_across(const pl_cl_run *run) {
    return pl_min(run->shape.group, 16);
}

static inline int64_t pl_cl_down(const pl_cl_run *run) {
    return run->shape.group / pl_cl_across(run);
}

static inline bool pl_cl_totals_are_real(const pl_cl_run *run) {
    return pl_dtype_is_float(run->dtype) && !run->kernel->counts;
}

#endif
