package native

import "time"

func (b *Backend) SetGrace(grace time.Duration) { b.grace = grace }

func (b *Backend) AwaitKeeper() { <-b.keeper.exited }

func (b *Backend) KeeperPID() int { return b.keeper.process.Pid }
