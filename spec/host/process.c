/* What belongs to the whole process: forks, signals and settings. */
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

enum { MOST_FILES = 256, CHILD_SECONDS = 60 };

/* fork(fn) -> whether fn, in a child process, ran without an error */
static int fork_and_wait(lua_State *L) {
  pid_t child = fork();
  if (child == 0) {
    alarm(CHILD_SECONDS);
    int failed = lua_pcall(L, 0, 0, 0);
    if (failed)
      fprintf(stderr, "%s\n", lua_tostring(L, -1));
    _exit(failed);
  }
  int status = 0;
  lua_pushboolean(L, waitpid(child, &status, 0) == child && status == 0);
  return 1;
}

static lua_State *timed;

static void raise_timeout(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, NULL, 0, 0);
  lua_pushliteral(L, "time is up");
  lua_error(L);
}

static void on_timer(int number) {
  (void)number; /* NOLINTNEXTLINE: Lua allows this call in a handler */
  lua_sethook(timed, raise_timeout, LUA_MASKCALL | LUA_MASKCOUNT, 1);
}

/* within(milliseconds, fn, ...): as pcall, but a hook ends the call once it has
 * had that much processor time */
static int within(lua_State *L) {
  lua_Integer wait = luaL_checkinteger(L, 1);
  struct itimerval timer = {.it_value = {wait / 1000, wait % 1000 * 1000}};
  timed = L;
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_timer}, NULL);
  setitimer(ITIMER_PROF, &timer, NULL);
  int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  lua_sethook(L, NULL, 0, 0);
  lua_pushboolean(L, status == LUA_OK);
  lua_replace(L, 1);
  return lua_gettop(L);
}

static int round_upward(lua_State *L) {
  (void)L;
  return fesetround(FE_UPWARD);
}

/* settings() -> a description of all that a library must leave alone */
static int settings(lua_State *L) {
  volatile double least = DBL_MIN, third = 3;
  mode_t mask = umask(0);
  umask(mask);
  lua_pushfstring(L, "locale %s, rounding %d %d, subnormals %d, umask %d",
                  setlocale(LC_ALL, NULL), fegetround(), 1 / third > 1.0 / 3,
                  least / 2 > 0, (int)mask);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number < SIGRTMIN; number++) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    lua_pushfstring(L, ", signal %d: %I %d", number,
                    (lua_Integer)(intptr_t)action.sa_handler,
                    sigismember(&blocked, number));
    lua_concat(L, 2);
  }
  int files = 0;
  for (int file = 0; file < MOST_FILES; file++)
    files += fcntl(file, F_GETFD) >= 0;
  lua_pushfstring(L, ", %d open files", files);
  lua_concat(L, 2);
  return 1;
}

void host_open_process(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"fork", fork_and_wait},
      {"within", within},
      {"round_upward", round_upward},
      {"settings", settings},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
