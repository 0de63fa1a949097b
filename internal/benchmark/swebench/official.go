package swebench

import (
	"regexp"
	"strings"
)

// The data set names each test as the official harness reads it from a log, accidents and all.
// So these readers must find the same names, and let a later line overrule an earlier one.

// pytestStatus returns nothing for a word that is no status.
func pytestStatus(word string) status {
	switch word {
	case "PASSED", "XFAIL":
		return passed
	case "FAILED", "ERROR":
		return failed
	case "SKIPPED":
		return skipped
	}
	return ""
}

var skipCount = regexp.MustCompile(`^SKIPPED\s+\[\d+\](\s|$)`)

// summaryLine splits a line that starts with a status.
func summaryLine(line string) (_ status, name []string) {
	words := strings.Fields(line)
	if len(words) < 2 || !strings.HasPrefix(line, words[0]) || skipCount.MatchString(line) {
		return "", nil
	}
	return pytestStatus(words[0]), words[1:]
}

func readRenamed(log string, rename func(string) string) results {
	found := results{}
	for line := range strings.Lines(log) {
		if outcome, name := summaryLine(line); outcome != "" {
			found[rename(name[0])] = outcome
		}
	}
	return found
}

func readFirstWords(log string) results {
	return readRenamed(log, func(name string) string { return name })
}

func readMatplotlib(log string) results {
	return readRenamed(log, strings.NewReplacer("MouseButton.LEFT", "1", "MouseButton.RIGHT", "3").Replace)
}

// readShortPaths keeps only the last part of a parameter that is an absolute path.
func readShortPaths(log string) results {
	return readRenamed(log, func(name string) string {
		from, to := strings.Index(name, "["), strings.LastIndex(name, "]")
		if from < 0 || to < from {
			return name
		}
		parameter := name[from+1 : to]
		if strings.HasPrefix(parameter, "/") && !strings.HasPrefix(parameter, "//") && !strings.Contains(parameter, "*") {
			parameter = parameter[strings.LastIndex(parameter, "/"):]
		}
		return name[:from] + "[" + parameter + "]"
	})
}

var styling = regexp.MustCompile(`\[\d+m|[\x01-\x1f]`)

// readWholeNames also reads an old pytest, which puts the status last.
func readWholeNames(log string) results {
	found := results{}
	for line := range strings.Lines(log) {
		if line = styling.ReplaceAllString(line, ""); strings.HasPrefix(line, "FAILED") {
			line, _, _ = strings.Cut(line, " - ")
		}
		words := strings.Fields(line)
		if outcome, name := summaryLine(line); outcome != "" {
			found[strings.Join(name, " ")] = outcome
		} else if last := len(words) - 1; last > 0 && strings.HasSuffix(line, words[last]) && pytestStatus(words[last]) != "" {
			found[strings.Join(words[:last], " ")] = pytestStatus(words[last])
		}
	}
	return found
}

func readSeaborn(log string) results {
	found := results{}
	for line := range strings.Lines(log) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case strings.HasPrefix(line, "FAILED"):
			found[words[1]] = failed
		case words[1] == "PASSED" && strings.Contains(line, " PASSED "):
			found[words[0]] = passed
		case strings.HasPrefix(line, "PASSED"):
			found[words[1]] = passed
		}
	}
	return found
}

var (
	djangoResult  = regexp.MustCompile(`^(.*) \.\.\. (?:(ok| ?OK)|FAIL|ERROR)$`)
	djangoHeading = regexp.MustCompile(`^(?:FAIL|ERROR):\S*\s+(\S+)`)
)

func readDjango(log string) results {
	const (
		versionTest = "--version is equivalent to version" // whose own output hides its result
		migration   = "Applying sites.0002_alter_domain_unique..."
	)
	found := results{}
	var running string // a test's output may come between its name and its "ok"
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if strings.Contains(line, versionTest) {
			found[versionTest] = passed
		}
		if name, _, ok := strings.Cut(line, " ... "); ok {
			running = name
		}
		if strings.HasPrefix(line, migration+"test_no_migrations") {
			line = line[len(migration):]
		}
		if match := djangoResult.FindStringSubmatch(line); match != nil {
			if found[match[1]] = failed; match[2] != "" {
				found[match[1]] = passed
			}
		}
		if name, _, ok := strings.Cut(line, " ... skipped"); ok {
			found[name] = skipped
		}
		if match := djangoHeading.FindStringSubmatch(line); match != nil {
			found[match[1]] = failed
		}
		if strings.HasPrefix(line, "ok") && running != "" {
			found[running] = passed
		}
	}
	return found
}

var sympyHeading = regexp.MustCompile(` (.*\.py:.*) `)

func readSympy(log string) results {
	found := results{}
	for line := range strings.Lines(log) {
		if match := sympyHeading.FindStringSubmatch(line); match != nil {
			found[match[1]] = failed
		}
		words := strings.Fields(line)
		if len(words) < 2 || !strings.HasPrefix(words[0], "test_") {
			continue
		}
		switch words[len(words)-1] {
		case "ok":
			found[words[0]] = passed
		case "F", "E":
			found[words[0]] = failed
		}
	}
	return found
}
