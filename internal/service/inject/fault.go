package inject

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"net/http"
	"slices"

	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// MaxTimes bounds the calls that a transient fault hits, and the hits of any fault that are recorded.
const MaxTimes = 1000

// A fault is one of the task's, with what it has done in this trial.
type fault struct {
	task.Fault

	index  int
	on     Target
	logins []Target // the calls that renew an expired login

	seen    int    // calls that it matched
	hits    int    // calls that it took
	renewed bool   // the login, after it expired
	owed    []work // what it has hit since its last recovery
}

// see counts a call, and reports whether the fault wants it.
func (f *fault) see(c call, seed string) bool {
	if loginPage := c.atLogin() && f.logins != nil; loginPage || f.isLogin(c) || !f.on.matches(c) {
		return false
	}
	f.seen++
	switch {
	case f.seen <= f.After:
		return false
	case f.Kind == trajectory.ExpireLogin && f.hits > 0:
		return !f.renewed
	case f.Kind == trajectory.Change && f.hits > 0, f.Kind.Transient() && f.hits >= f.Times:
		return false
	}
	return f.lucky(seed)
}

// lucky depends on no other fault's calls, so that agents that work in another order meet the same trouble.
func (f *fault) lucky(seed string) bool {
	if f.Chance == 0 {
		return true
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %d", seed, f.index, f.seen))
	return float64(binary.BigEndian.Uint32(sum[:])) < f.Chance*(1<<32)
}

func (f *fault) isLogin(c call) bool {
	return slices.ContainsFunc(f.logins, func(login Target) bool { return login.matches(c) })
}

// A refusal is the answer that a fault gives in the service's place.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), r.message)
}

// refusal returns nil for a kind that lets the service answer.
func (f *fault) refusal(c call) *refusal {
	var r refusal
	switch f.Kind {
	case trajectory.Fail:
		r = refusal{http.StatusServiceUnavailable, "the service is temporarily unavailable"}
	case trajectory.RateLimit:
		r = refusal{http.StatusTooManyRequests, "the rate limit was reached; retry after 1 second"}
	case trajectory.Timeout:
		r = refusal{http.StatusGatewayTimeout, "no reply came in time"}
	case trajectory.ExpireLogin:
		r = refusal{http.StatusUnauthorized, "the session has expired; log in again" + f.howToLogIn(c)}
	default:
		return nil
	}
	r.message = cmp.Or(f.Message, r.message)
	return &r
}

func (f *fault) howToLogIn(c call) string {
	switch {
	case f.Until != "":
		return ""
	case c.byPort && c.method != "":
		return " with POST http://" + c.host + loginPath + ", or the tool " + loginTool(c.service)
	default:
		return " with the tool " + loginTool(c.service)
	}
}
