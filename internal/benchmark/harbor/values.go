package harbor

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/trialbox/trialbox/internal/task"
)

// maxNumber keeps seconds and megabytes from overflowing.
const maxNumber = 1e9

// pattern compiles on first use, so that a start of the binary does not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// positive returns a number, or 0 if it is not written.
func (f *folder) positive(at key, number *float64) float64 {
	if number == nil {
		return 0
	}
	if !(*number > 0) {
		f.refuseKey(at, "%v is not above 0; raise it, or leave the key out", *number)
		return 0
	}
	return min(*number, maxNumber)
}

func (f *folder) duration(at key, number *float64, otherwise time.Duration) task.Duration {
	return cmp.Or(seconds(f.positive(at, number)), task.Duration(otherwise))
}

// seconds gives 0 for what is not above 0.
func seconds(n float64) task.Duration {
	if !(n > 0) {
		return 0
	}
	return task.Duration(min(n, maxNumber) * float64(time.Second))
}

var oldSize = pattern(`^(\d+\.?\d*|\.\d+) *([KMG])$`)

// size reads a key in its two spellings, such as memory_mb and memory. It returns 0 if neither is written.
func (f *folder) size(at key, megabytes *float64, old string) task.Size {
	number := f.positive(at+"_mb", megabytes)
	if parts := oldSize().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(old))); parts != nil {
		written, _ := strconv.ParseFloat(parts[1], 64) // the pattern admits only numbers
		written = math.Trunc(written * map[string]float64{"K": 1.0 / 1024, "M": 1, "G": 1024}[parts[2]])
		if number != 0 && number != written {
			f.refuseKey(at, "%q is not the %v MB of %s_mb; keep one of the two", old, number, at)
		}
		number = f.positive(at, &written)
	} else if old != "" {
		f.refuseKey(at, "%q is not a size; write it like 2G or 512M", old)
	}
	return task.Size(number * (1 << 20))
}

func (f *folder) user(at key, value any) string {
	switch value.(type) {
	case string, int64:
		return fmt.Sprint(value)
	case nil:
	default:
		f.refuseKey(at.at("user"), "%v is not a user; give a name or a number", value)
	}
	return ""
}

// policy returns nil if a table sets none.
func (f *folder) policy(at key, keys networkKeys) task.Policy {
	if keys.NetworkMode != "allowlist" && len(keys.AllowedHosts) > 0 {
		f.refuseKey(at.at("allowed_hosts"), `this needs network_mode = "allowlist" in the same table`)
	}
	switch keys.NetworkMode {
	case "":
		return nil
	case "public":
		return task.Policy{task.OpenNetwork}
	case "allowlist", "no-network":
	default:
		f.refuseKey(at.at("network_mode"), "%q is not a mode; use public, no-network or allowlist", keys.NetworkMode)
	}
	var hosts task.Policy
	for _, entry := range keys.AllowedHosts {
		host := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(entry)), ".")
		if host == task.OpenNetwork || host == task.NoNetwork {
			f.refuseKey(at.at("allowed_hosts"), "%q is not a host; use network_mode", entry)
		} else if err := (task.Policy{host}).Validate(); err != nil {
			f.refuseKey(at.at("allowed_hosts"), "%v", err)
		}
		hosts = append(hosts, host)
	}
	if hosts == nil {
		return task.Policy{task.NoNetwork}
	}
	return hosts
}

// either returns the first policy if it is set.
func either(first, second task.Policy) task.Policy {
	if first != nil {
		return first
	}
	return second
}

// addTags adds a value as a tag: a list with commas, and a table as a tag for each of its keys.
func addTags(tags map[string]string, name key, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for field, inner := range value {
			addTags(tags, name.at(field), inner)
		}
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = fmt.Sprint(item)
		}
		addTags(tags, name, strings.Join(items, ","))
	default:
		if text := fmt.Sprint(value); text != "" {
			tags[string(name)] = text
		}
	}
}

var canary = pattern(`(?i)\A(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*(?:\n|\z))*(?:[ \t]*\n)*`)

// withoutCanary drops the leading comments that mark an instruction as benchmark data.
func withoutCanary(instruction string) string { return canary().ReplaceAllString(instruction, "") }
