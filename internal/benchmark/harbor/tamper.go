package harbor

import (
	"context"
	"errors"
	"maps"
	"path"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// watchTime is how long a process that was left running gets to show that it writes rewards.
const watchTime = 200 * time.Millisecond

// linkToTests finds a link of the agent's that a shared verifier could follow to its own files.
func linkToTests(evidence *check.Evidence) (link sandbox.File, found bool) {
	if evidence.Task.Grading != task.InPlace {
		return link, false
	}
	for _, file := range evidence.Files {
		if file.Link != "" && check.LeadsTo(file.File, testsDir, task.HiddenDir) {
			return file.File, true
		}
	}
	return link, false
}

// watched sends a script's output to its file, and says before and after it whether no other process is alive.
// If one is, root takes the folder from other users. Looking needs only builtins, so it starts no process.
func watched(script string) string {
	return `alone() {
	local process stat
	for process in /proc/[0-9]*; do
		case ${process#/proc/} in 1 | $$ | $PPID) continue ;; esac
		read -r stat 2>/dev/null <"$process/stat" && [[ ${stat##*) } != Z* ]] && return 1
	done
	echo alone
}
alone || ((EUID)) || { chmod 755 ` + logsDir + ` && rm -rf ` + verifierLogs + ` && mkdir -m 755 ` + verifierLogs + `; }
{
` + script + `
} >` + path.Join(verifierLogs, outputFile) + ` 2>&1
alone`
}

// ranAlone reads the output of a [watched] script.
func ranAlone(ran *sandbox.Result) bool { return ran.Stdout.String() == "alone\nalone\n" }

// vetReports returns an error if another process seems to have had a hand in what the tests left.
// It replaces that with a reward of 0, which nothing honest would touch.
func vetReports(ctx context.Context, box sandbox.Sandbox, left map[string]string) error {
	if rewardsDisagree(left) {
		return errors.New("reward.json and reward.txt disagree, and a process was left running")
	}
	const bait = "0\n"
	err := box.Put(ctx, func(emit sandbox.FileFunc) error {
		for _, name := range []string{outputFile, rewardJSON} {
			if err := emit(removal(path.Join(verifierLogs, name)).File, nil); err != nil {
				return err
			}
		}
		return emit(sandbox.File{Path: path.Join(verifierLogs, rewardText), Mode: 0o666, Size: int64(len(bait))}, strings.NewReader(bait))
	})
	if err != nil {
		return err
	}
	select {
	case <-time.After(watchTime):
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	now, err := readReports(ctx, box)
	if err == nil && !maps.Equal(now, map[string]string{rewardText: bait}) {
		return errors.New("a process that was left running changes the results in " + verifierLogs)
	}
	return err
}

// rewardsDisagree reports whether reward.json spoils a usable reward.txt, gives another reward, or scores higher.
func rewardsDisagree(left map[string]string) bool {
	text, err := readReward(map[string]string{rewardText: left[rewardText]})
	if err != nil {
		return false
	}
	counted, err := readReward(left)
	reward, named := counted.Parts[mainReward]
	return err != nil || named && reward != text.Parts[mainReward] || counted.Score > text.Score
}
