package main

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// processes starts, reaps and kills all that runs in the container.
type processes struct {
	starting sync.Mutex // held by killAll, so that nothing starts meanwhile

	mu      sync.Mutex // held across a fork, so that no child is reaped before it is known
	changed *sync.Cond // of alive
	alive   bool       // there may be children
	waiting map[int]chan<- int
	marks   uint64
}

func newProcesses() *processes {
	p := &processes{waiting: map[int]chan<- int{}, marks: 1 << 30}
	p.changed = sync.NewCond(&p.mu)
	go p.reap()
	return p
}

// A job is a command's first process, and all that descends from it.
//
// A container has no right to make a cgroup or a namespace. So the mark that descendants
// inherit is the soft limit on file locks, which the kernel does not use.
type job struct {
	pid    int
	mark   string
	exited <-chan int
}

func (p *processes) start(fork func() (pid int, err error)) (job, error) {
	p.starting.Lock()
	defer p.starting.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.marks++
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_LOCKS, &limit)
	_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: p.marks, Max: limit.Max})
	pid, err := fork()
	if err != nil {
		return job{}, err
	}
	exited := make(chan int, 1)
	p.waiting[pid], p.alive = exited, true
	p.changed.Broadcast()
	return job{pid, strconv.FormatUint(p.marks, 10), exited}, nil
}

// reap collects commands and orphans for ever.
func (p *processes) reap() {
	p.mu.Lock()
	for {
		for !p.alive {
			p.changed.Wait()
		}
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL|unix.WNOHANG, nil)
		switch {
		case errors.Is(err, unix.ECHILD):
			p.alive = false
			p.changed.Broadcast()
		case pid == 0:
			p.mu.Unlock()
			_ = unix.Waitid(unix.P_ALL, 0, nil, unix.WALL|unix.WEXITED|unix.WNOWAIT, nil)
			p.mu.Lock()
		case p.waiting[pid] != nil:
			exit := status.ExitStatus()
			if status.Signaled() {
				exit = 128 + int(status.Signal())
			}
			p.waiting[pid] <- exit
			delete(p.waiting, pid)
		}
	}
}

// killAll returns when no process is left.
func (p *processes) killAll() {
	p.starting.Lock()
	defer p.starting.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = unix.Kill(-1, unix.SIGKILL)
	for p.alive {
		p.changed.Wait()
	}
}

func (j job) kill() {
	sessions := map[int]bool{j.pid: true}
	for members := j.members(sessions); len(members) > 0; members = j.members(sessions) {
		for _, pid := range members {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
}

// expose has the kernel kill the job for memory before the helper, with whatever it has started already.
func (j job) expose() {
	for _, pid := range j.members(map[int]bool{j.pid: true}) {
		_ = os.WriteFile("/proc/"+strconv.Itoa(pid)+"/oom_score_adj", []byte("1000"), 0)
	}
}

// members lists the job's live processes, and adds to its known sessions. Since su resets the mark,
// a member's children and the rest of its session count too.
func (j job) members(sessions map[int]bool) (live []int) {
	table, members := processTable(), map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if !members[p.pid] && (p.mark == j.mark || members[p.parent] || sessions[p.session]) {
				members[p.pid], sessions[p.session], grew = true, true, true
				if p.live {
					live = append(live, p.pid)
				}
			}
		}
	}
	return live
}

type process struct {
	pid, parent, session int
	mark                 string
	live                 bool
}

// processTable leaves out this process, and a child that has yet to leave its session.
func processTable() (table []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if pid <= 1 {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		limits, _ := os.ReadFile("/proc/" + entry.Name() + "/limits")
		_, locks, _ := strings.Cut(string(limits), "Max file locks")
		mark, _, _ := strings.Cut(strings.TrimSpace(locks), " ")
		const state, parent, session, threads = 0, 1, 3, 17 // counted from after the name
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= threads {
			continue
		}
		p := process{pid: pid, mark: mark, live: fields[state] != "Z" || fields[threads] != "1"}
		p.parent, _ = strconv.Atoi(fields[parent])
		if p.session, _ = strconv.Atoi(fields[session]); p.session > 1 {
			table = append(table, p)
		}
	}
	return table
}
