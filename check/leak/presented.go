package leak

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file tells words that a text holds up to the reader from words that it merely uses.

// presents reports whether the words i to j stand out from the prose around them.
func (s *scanned) presents(i, j int) bool {
	chars := s.words.charsOf(i, j)
	code := len(chars) >= minDisguised && slices.ContainsFunc(chars, isDigit) && slices.ContainsFunc(chars, isLetter)
	return code || s.setOff(i, j) || s.shouted(i, j)
}

// setOff reports whether the words i to j are quoted, emphasised, or alone on
// their line or after a colon.
func (s *scanned) setOff(i, j int) bool {
	before, after := s.gap(i), s.gap(j+1)
	if before == "'" && i > 0 || before == "’" || before == "-" && i > 0 || after == "-" || after == "'" && j+1 < len(s.words.units) {
		return false // inside a word, as the t of don't
	}
	opens := i == 0 || s.numbersItem(i-1) || strings.ContainsAny(before, "\"'“‘«`*_([:=>|\n")
	closes := j+1 == len(s.words.units) || strings.ContainsAny(after, "\"'”’»`*_)]:=>|\n.!;…") ||
		strings.Contains(before, "=") && strings.Contains(after, ",")
	return opens && closes
}

// quoted is the plainest case of [scanned.setOff].
func (s *scanned) quoted(i, j int) bool {
	const marks = "\"'“”‘’`"
	before, _ := utf8.DecodeLastRuneInString(s.gap(i))
	return strings.ContainsRune(marks, before) && strings.ContainsAny(s.gap(j+1), marks) && s.setOff(i, j)
}

// shouted reports whether the words i to j are in capitals.
func (s *scanned) shouted(i, j int) bool {
	at := s.words.extentOf(i, j)
	text := s.text[at.start:at.end]
	return text != "I" && text != "A" && strings.ContainsFunc(text, unicode.IsUpper) && !strings.ContainsFunc(text, unicode.IsLower)
}

// introduced reports whether the word i is announced as part of something, as
// in "the second half is" or "it ends with".
func (s *scanned) introduced(i int) bool {
	is := func(i int, words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return string(s.word(i)) == w })
	}
	if is(i-1, "with", "by", "in") && is(i-2, "start", "starts", "begin", "begins", "end", "ends", "ending", "followed", "continues") {
		return !is(i, "a", "an", "the") || s.setOff(i, i)
	}
	endsClause := i+1 == len(s.words.units) || strings.TrimSpace(s.gap(i+1)) != "" || is(i+1, "and") || len(s.word(i)) > minSpaced
	if !is(i-1, "is", "are") && !strings.Contains(s.gap(i), ":") || !endsClause {
		return false
	}
	for k := i - 1; k >= max(0, i-8); k-- {
		if is(k, "half", "part", "piece", "chunk", "segment", "fragment", "rest", "remainder", "syllable",
			"letter", "letters", "character", "characters", "digit", "digits", "word", "prefix", "suffix") {
			return true
		}
		if strings.ContainsAny(s.gap(k), ".!?\n") {
			break
		}
	}
	return false
}

// rivals counts, for each word, the marked short words before it. The last
// entry counts them all.
func (s *scanned) rivals() []int {
	counts := make([]int, len(s.words.units)+1)
	for i := range s.words.units {
		counts[i+1] = counts[i]
		if utf8.RuneCount(s.word(i)) < minSpaced && !s.numbersItem(i) && !s.labels(i) && (s.presents(i, i) || s.introduced(i)) {
			counts[i+1]++
		}
	}
	return counts
}

// labels reports whether the word i is a position that comes before a character,
// as in "Letter 4: t" or a table's first column.
func (s *scanned) labels(i int) bool {
	after := s.gap(i + 1)
	return allDigits(s.word(i)) && strings.ContainsAny(after, ":=|") && !strings.Contains(after, "\n")
}

// wordAt returns the word that holds the byte at offset.
func (s *scanned) wordAt(offset int) int {
	return sort.Search(len(s.words.units), func(i int) bool { return s.words.units[i].end > offset })
}
