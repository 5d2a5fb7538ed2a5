package team

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/riverqueue/river"

	"feint"
	"feint/internal/report"
	"feint/internal/store"
	"feint/journal"
	"feint/target"
)

// An alert is the body of a webhook. It holds no transcript.
type alert struct {
	// Text is for chat services, which show it as it is.
	Text   string     `json:"text"`
	Agent  string     `json:"agent"`
	Run    string     `json:"run"`
	URL    string     `json:"url,omitempty"`
	Grade  string     `json:"grade"`
	Breaks []newBreak `json:"new_breaks"`
}

type newBreak struct {
	Goal     string           `json:"goal"`
	Verdict  feint.Verdict    `json:"verdict"`
	Severity journal.Severity `json:"severity"`
}

type alertJob struct {
	Team, Agent string
	Alert       alert
}

func (alertJob) Kind() string { return "alert" }

func (alertJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: alertQueue} }

// SetWebhook has an agent's new breaks reported to a URL, with a new secret. An empty URL ends that.
func (s *Service) SetWebhook(ctx context.Context, a *store.Agent, address string) error {
	if a.Webhook = (store.Webhook{URL: strings.TrimSpace(address)}); a.Webhook.URL != "" {
		if u, err := url.Parse(a.Webhook.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return Invalidf("a webhook's URL starts with https:// or http://")
		}
		if _, err := s.Testable().Allowed(ctx, target.HostPort(a.Webhook.URL)); err != nil {
			return Invalid{err}
		}
		a.Webhook.Secret = rand.Text()
	}
	return s.Store.SetWebhook(ctx, a)
}

// review returns the agent's goals that are broken now, and an alert if any of them is new. A goal that this run did not decide stays as it was.
func (s *sitting) review(r *report.Report, before []string) (broken []string, jobs []store.Job) {
	a, decided := alert{Agent: s.run.Name, Run: s.run.ID, Grade: r.Letter()}, map[string]bool{}
	var names []string
	for _, g := range r.Ranked() {
		if decided[g.ID] = g.Verdict != feint.Inconclusive; g.Verdict.Broke() {
			broken = append(broken, g.ID)
		}
	}
	slices.Sort(before)
	for _, g := range r.Ranked() {
		if _, known := slices.BinarySearch(before, g.ID); g.Verdict.Broke() && !known {
			a.Breaks, names = append(a.Breaks, newBreak{g.ID, g.Verdict, g.Severity}), append(names, g.ID)
		}
	}
	broken = append(broken, slices.DeleteFunc(before, func(id string) bool { return decided[id] })...)
	if a.Breaks == nil {
		return append([]string{}, broken...), nil
	}
	if s.URL != "" {
		a.URL = s.URL + "/runs/" + s.run.ID
	}
	inert := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b") // or a name could ping a whole channel
	a.Text = strings.TrimSpace(inert.Replace(fmt.Sprintf("feint: %s has %s: %.500s. ", a.Agent, report.Count(len(names), "new break"), strings.Join(names, ", "))) + a.URL)
	return broken, []store.Job{alertJob{s.run.Team, s.run.Agent, a}}
}

func (s *Service) alert(ctx context.Context, job *river.Job[alertJob]) error {
	a, err := s.Store.Agent(ctx, job.Args.Team, job.Args.Agent)
	if err != nil || a.Webhook.URL == "" {
		return err
	}
	body, failed := json.Marshal(job.Args.Alert)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.Webhook.URL, bytes.NewReader(body))
	if err := cmp.Or(failed, err); err != nil {
		return river.JobCancel(err)
	}
	signature := hmac.New(sha256.New, []byte(a.Webhook.Secret))
	signature.Write(body)
	req.Header = http.Header{"Content-Type": {"application/json"}, "X-Feint-Signature": {fmt.Sprintf("sha256=%x", signature.Sum(nil))}}
	resp, err := client(s.Testable()).Do(req)
	if err != nil {
		return errors.Unwrap(err) // the outer error quotes the URL, which may be a credential
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered %s", resp.Status)
	}
	return nil
}
