/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Jobs on loopback. One thread drives all ranks, which works only because the
 * module needs no application to be in a call.
 */
#ifndef INA_SELFTESTS_KMOD_JOB_H
#define INA_SELFTESTS_KMOD_JOB_H

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <core/tunables.h>

#define JOB_RANKS 20
#define ROOT_PORT 23100
#define USER 1001
#define OTHER_USER 1002

/* An emulated CPU under KASAN takes a second to connect one rank. */
#define PATIENCE_MS 90000
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

/* For a step that is not what is being tested. Ends the test as failed. */
#define must(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))

#define EXPECT_ERRNO(err, call)                   \
	do {                                      \
		int got_ = (call) < 0 ? errno : 0; \
		EXPECT_EQ(err, got_);             \
	} while (0)

#define EXPECT_TEXT(part, text)                          \
	do {                                             \
		const char *text_ = (text);              \
		EXPECT_NE(NULL, strstr(text_, part))     \
			TH_LOG("the text is: %s", text_); \
	} while (0)

/* Whether the condition comes true in time. */
#define eventually(condition)                             \
	({                                                \
		bool true_;                               \
		u64 end_ = now_ms() + PATIENCE_MS;              \
		while (!(true_ = (condition)) && now_ms() < end_) \
			usleep(2000);                     \
		true_;                                    \
	})

struct job {
	struct ina_job job;
	u32 id, ring, timeout_ms;
	int fd[JOB_RANKS];
};

void __attribute__((noreturn)) give_up(const char *file, int line,
				       const char *what);
u64 now_ms(void);
void enter_namespace(void);
void set_loopback_mtu(int mtu);
void set_loopback_up(bool up);
/* Changes the effective user, and with it the capabilities; 0 changes back. */
void become(uid_t uid);
struct ina_addr address(const char *ip, int port);
int udp_socket(const char *ip, int port);
void udp_send(int fd, const struct ina_addr *to, const void *data, size_t size);

/* Describes a job, with the root at @ip, in a new namespace. */
void job_init(struct job *job, u32 size, const char *ip);
int job_socket(const struct job *job);
int job_connect(const struct job *job, int fd, u32 rank);
/* Begins to connect, and returns the socket, which blocks again. */
int job_begin(struct job *job, u32 rank);
void job_begin_all(struct job *job);
void job_await_all(struct job *job);
void job_open(struct job *job);
void job_close(struct job *job);
/* Whether a plain message of so many 32-bit words sums rightly on all ranks. */
bool job_sums(struct job *job, u32 words);

ssize_t send_message(int fd, const void *data, size_t size,
		     const struct ina_message *message, int flags);
ssize_t recv_message(int fd, void *data, size_t size,
		     struct ina_message *message, int *flags);
int set_number(int fd, int name, u32 number);
const char *text_of(int fd, int name);
struct ina_info info_of(int fd);
struct ina_fault fault_of(int fd);
int events_of(int fd, int events, int timeout_ms);

/* module.c */
void write_file(const char *path, const char *text);
u64 sysfs_read(const char *folder, const char *name);
int sysfs_write(const char *folder, const char *name, const char *text);
int tunable_write(const char *name, const char *text);
void tunables_save(struct ina_tunables *saved);
void tunables_restore(const struct ina_tunables *saved);
/* Of a file in /sys/module/ina; 0 without the module. */
u64 module_number(const char *name);
bool module_unused(void);
/* These return as system calls do. The file is $INA_MODULE. */
int module_load(void);
int module_unload(void);

#endif /* INA_SELFTESTS_KMOD_JOB_H */
