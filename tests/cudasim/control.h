/* Lets a test program that is linked with the simulated driver steer it. */

#ifndef CUDASIM_CONTROL_H
#define CUDASIM_CONTROL_H

/** Make the nth call from now fail, or with 0, none. */
void cudasim_fail_call(long n);

/** The name of the call that has been made to fail since then, or NULL. */
const char *cudasim_failed_call(void);

long cudasim_open_handles(void);

/** Forget the handles opened since cudasim_fail_call(), as if their context had died. */
void cudasim_reclaim(void);

#endif /* CUDASIM_CONTROL_H */
