/* The CPU time that it takes to get into the tracer, which is not the program's. */
#ifndef PL_TRACE_CALIBRATION_H
#define PL_TRACE_CALIBRATION_H

/* In the tracer, with the turn. It writes the costs on the board. */
void pl_calibrate(void);

#endif
