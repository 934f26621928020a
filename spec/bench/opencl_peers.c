/* The peers of spec/bench/opencl.lua: CLBlast, and a launch from C. They have a context of their
 * own on the device that parlab uses. */
#include <string.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <lauxlib.h>

#include "parlab.h"

__attribute__((visibility("default"))) int luaopen_opencl_peers(lua_State *L);

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem matrices[3];
static size_t side;

static void check(lua_State *L, int code) {
    if (code != CL_SUCCESS)
        luaL_error(L, "OpenCL error %d", code);
}

static cl_device_id find_device(lua_State *L, const char *wanted) {
    enum { MOST = 16 };
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    check(L, clGetPlatformIDs(MOST, platforms, &platform_count));
    for (cl_uint i = 0; i < platform_count && i < MOST; i++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST, devices, &count);
        for (cl_uint j = 0; j < count && j < MOST; j++) {
            char name[256] = "";
            clGetDeviceInfo(devices[j], CL_DEVICE_NAME, sizeof name, name, NULL);
            if (strcmp(name, wanted) == 0)
                return devices[j];
        }
    }
    luaL_error(L, "no device %s", wanted);
    return NULL;
}

/* open(device's name, source of a kernel `touch`, a, b), for square f32 matrices */
static int open_device(lua_State *L) {
    cl_device_id device = find_device(L, luaL_checkstring(L, 1));
    const char *source = luaL_checkstring(L, 2);
    cl_int code;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(L, code);
    queue = clCreateCommandQueue(context, device, 0, &code);
    check(L, code);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(L, clBuildProgram(program, 1, &device, "", NULL, NULL));
    kernel = clCreateKernel(program, "touch", &code);
    check(L, code);
    for (int i = 0; i < 3; i++) {
        const parlab_array *array = luaL_checkudata(L, 3 + i % 2, PARLAB_ARRAY_METATABLE);
        side = (size_t)array->rows;
        matrices[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, side * side * sizeof(float),
                                     array->data, &code);
        check(L, code);
    }
    return 0;
}

static int matmul(lua_State *L) {
    check(L, CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side,
                          side, 1, matrices[0], 0, side, matrices[1], 0, side, 0, matrices[2], 0,
                          side, &queue, NULL));
    check(L, clFinish(queue));
    return 0;
}

/* product(out) */
static int product(lua_State *L) {
    const parlab_array *out = luaL_checkudata(L, 1, PARLAB_ARRAY_METATABLE);
    check(L, clEnqueueReadBuffer(queue, matrices[2], CL_TRUE, 0, side * side * sizeof(float),
                                 out->data, 0, NULL, NULL));
    return 0;
}

/* launch(times, waits_for_each) sets three arguments and launches, with no event and no profiling.
 */
static int launch(lua_State *L) {
    const size_t one = 1;
    for (lua_Integer left = luaL_checkinteger(L, 1); left > 0; left--) {
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &matrices[2]);
        clSetKernelArg(kernel, 1, sizeof(cl_mem), &matrices[0]);
        clSetKernelArg(kernel, 2, sizeof(float), &(float){2});
        check(L, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
        if (left == 1 || lua_toboolean(L, 2))
            check(L, clFinish(queue));
    }
    return 0;
}

int luaopen_opencl_peers(lua_State *L) {
    static const luaL_Reg functions[] = {{"open", open_device},
                                         {"matmul", matmul},
                                         {"product", product},
                                         {"launch", launch},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
