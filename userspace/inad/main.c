// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* inad: the host agent, the switch endpoint, or both. See docs/reference/inad.md. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <control/rank/user_endpoints.h>
#include <inad/connection/passed_fd.h>
#include <inad/host/agent.h>
#include <inad/host/fast_path.h>
#include <inad/host/flow.h>
#include <inad/host/names.h>
#include <inad/host/owner/module_watch.h>
#include <inad/joins/member.h>
#include <inad/joins/plans.h>
#include <inad/log/log.h>
#include <inad/server/join_port.h>
#include <inad/server/local.h>
#include <inad/server/remote.h>
#include <inad/server/scraper.h>
#include <inad/switch/job.h>
#include <inad/switch/switch.h>
#include <inad/xdp/interface.h>
#include <inad/xdp/monitor.h>
#include <inad/xdp/state.h>
#include <inad/xdp/xdp.h>
#include <util/text.h>

static const char help[] =
	"Usage: inad [--config FILE] [--check | --detach]\n"
	"       inad --user [--port N] [--workers N]\n"
	"\n"
	"Gives ina's jobs the fast path and their switch endpoints, or is such an\n"
	"endpoint. Stays in the foreground and logs to standard error. SIGHUP\n"
	"reloads the config; SIGTERM ends inad without disturbing running jobs.\n"
	"\n"
	"  --config FILE  default: " CONFIG_PATH "\n"
	"  --check        check the config and its key file, then exit\n"
	"  --detach       remove the XDP programs and maps that an inad left pinned\n"
	"  --user         be an endpoint for this user's jobs, which name it in\n"
	"                 INA_ENDPOINTS; needs no root and no config\n"
	"  --port N       with --user: for fragments, and N+1 for joins; default 23998\n"
	"  --workers N    with --user: threads that add; default by speed and CPUs\n"
	"  --version\n"
	"  --help\n";

static bool stopping;

static void refresh(void)
{
	flows_refresh();
	jobs_refresh();
	contacts_renew(NULL);
}

static void needs_restart(const char *name)
{
	log_info(
		"%s has changed, which needs a restart; the old one stays until then",
		name);
}

static void reload(void)
{
	char error[CONFIG_ERROR_BYTES];
	struct config fresh;

	if (config_read(config_path, &fresh, error)) {
		log_info("%s; the old config stays in force", error);
		return;
	}
	config_keep_fixed(&fresh, needs_restart);
	config = fresh;
	names_reload();
	interfaces_forget_losses();
	interfaces_refresh();
	refresh();
	log_info("reloaded %s", config_path);
}

static void take_signal(struct ina_watch *watch)
{
	struct signalfd_siginfo info;

	if (read(watch->fd, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo == SIGHUP)
		reload();
	else
		stopping = true;
}

static void watch_signals(void)
{
	static struct ina_watch watch = { .ready = take_signal };
	sigset_t set;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&set);
	/* With no config to reload, a hangup ends inad, except under nohup. */
	if (!config.user)
		sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigprocmask(SIG_SETMASK, &set, NULL);
	watch.fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	if (watch.fd < 0)
		err(1, "cannot wait for signals");
	ina_watch_for(&watch, EPOLLIN);
}

/* Each flow takes a descriptor, and so does each job. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void start(void)
{
	raise_file_limit();
	ina_loop_open();
	watch_signals();
	join_port_start();
	local_start();
	if (config.metrics.port)
		scrapers_start();
	xdp_start();
	interfaces_start(refresh, contacts_renew);
	plans_start();
	remote_start();
	if (config.sw.on)
		switch_start();
	if (config.host.on) {
		fast_path_start();
		names_start();
		module_start();
	}
	log_info("ready as %s%s%s", config.host.on ? "host agent" : "",
		 config.host.on && config.sw.on ? " and " : "",
		 config.sw.on ? "switch" : "");
}

/* On exit the leases are renewed and not given up, so they last until the next inad. */
static int serve(void)
{
	start();
	while (!stopping)
		ina_loop_turn();
	local_stop();
	contacts_renew(NULL);
	if (LIST_EMPTY(&flows) && LIST_EMPTY(&jobs) && !xdp_awaits_flows())
		state_clear();
	else if (!*state_unpinned)
		log_info(
			"XDP stays for the running jobs; inad --detach removes it");
	passed_stop();
	return 0;
}

/*
 * inad --user: a switch that takes no requests or plans, has no XDP and writes no
 * file.
 */
static int serve_user(void)
{
	ina_loop_open();
	watch_signals();
	join_port_start();
	xdp_start();
	interfaces_start(refresh, contacts_renew);
	switch_start();
	log_info(
		"ready on port %u, for ranks that have this machine in INA_ENDPOINTS",
		config_port(INA_PORT_SWITCH));
	while (!stopping)
		ina_loop_turn();
	return 0;
}

static int detach(void)
{
	int error = state_open(false);

	if (error && error != -ENOENT)
		errx(1, "%s", state_unpinned);
	state_clear();
	if (!error)
		rmdir(config.state_dir);
	return 0;
}

static int check(void)
{
	printf("%s is valid\n", config_path);
	return 0;
}

struct arguments {
	int (*action)(void);
	bool has_config;
	u32 port, workers; /* 0 if not given */
};

static void read_number(const char *name, u32 least, u32 most, u32 *number)
{
	char error[INA_ERROR_BYTES];

	if (ina_parse_number(name, optarg, least, most, number, error))
		errx(2, "%s", error);
}

static void choose_action(struct arguments *args, int (*action)(void))
{
	if (args->action != serve)
		errx(2, "give only one of --check, --detach and --user");
	args->action = action;
}

static void take_option(struct arguments *args, int option)
{
	switch (option) {
	case 'h':
	case 'V':
		fputs(option == 'h' ? help : "inad " INA_VERSION "\n", stdout);
		exit(0);
	case 'c':
		config_path = optarg;
		args->has_config = true;
		return;
	case 'k':
		return choose_action(args, check);
	case 'd':
		return choose_action(args, detach);
	case 'u':
		return choose_action(args, serve_user);
	case 'p':
		return read_number("--port", 1024, 65534, &args->port);
	case 'w':
		return read_number("--workers", 1, CONFIG_WORKERS_MAX,
				   &args->workers);
	}
	errx(2, "see inad --help");
}

static void configure(const struct arguments *args)
{
	char error[CONFIG_ERROR_BYTES];

	if (args->action != serve_user) {
		if (args->port || args->workers)
			errx(2, "--port and --workers are only for --user");
		if (config_read(config_path, &config, error))
			errx(2, "%s", error);
		return;
	}
	if (args->has_config)
		errx(2, "--user reads no config");
	if (config_for_user(args->port ?: INA_USER_ENDPOINT_PORT, &config,
			    error))
		errx(2, "%s", error);
	config.sw.workers = args->workers;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "check", no_argument, NULL, 'k' },
		{ "detach", no_argument, NULL, 'd' },
		{ "user", no_argument, NULL, 'u' },
		{ "port", required_argument, NULL, 'p' },
		{ "workers", required_argument, NULL, 'w' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct arguments args = { .action = serve };
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1)
		take_option(&args, option);
	if (optind < argc)
		errx(2, "unexpected argument \"%s\"; see inad --help",
		     argv[optind]);
	if (sodium_init() < 0)
		errx(1, "cannot start libsodium");
	configure(&args);
	return args.action();
}
