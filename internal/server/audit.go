package server

import (
	"errors"
	"fmt"
	"os"

	"gopkg.in/natefinch/lumberjack.v2"
	"k8s.io/apiserver/pkg/apis/audit"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/apiserver/pkg/audit/policy"
	"k8s.io/apiserver/pkg/authentication/user"
	genericserver "k8s.io/apiserver/pkg/server"
	auditlog "k8s.io/apiserver/plugin/pkg/audit/log"
)

// The log is set aside at this size, and so many earlier ones are kept.
const (
	auditLogMegabytes = 100
	auditLogsKept     = 10
)

// defaultAuditPolicy records who asked for what, and never an object's content, which may be a secret.
var defaultAuditPolicy = audit.Policy{
	OmitStages: []audit.Stage{audit.StageRequestReceived},
	Rules: []audit.PolicyRule{
		{Level: audit.LevelNone, Users: []string{User, user.APIServerUser}},
		{Level: audit.LevelNone, Verbs: []string{"get"}, NonResourceURLs: []string{"*"}},
		// Packages renew theirs every few seconds.
		{Level: audit.LevelNone, Verbs: []string{"get", "update"}, Resources: []audit.GroupResources{{Group: "coordination.k8s.io"}}},
		{Level: audit.LevelMetadata},
	},
}

// Audit says where requests are recorded, and which.
type Audit struct {
	LogPath string
	// PolicyFile is empty for defaultAuditPolicy.
	PolicyFile string
}

func (a Audit) check() error {
	if a.LogPath == "" {
		if a.PolicyFile != "" {
			return errors.New("--audit-policy-file has no effect without --audit-log-path: pass that too")
		}
		return nil
	}
	if a.LogPath == "-" {
		return errors.New("--audit-log-path cannot be standard output, which has the plane's own messages: name a file")
	}
	if _, err := a.policy(); err != nil {
		return err
	}
	file, err := os.OpenFile(a.LogPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("--audit-log-path: %w; name a file in a folder that exists and that you may write to", err)
	}
	return file.Close()
}

func (a Audit) policy() (*audit.Policy, error) {
	if a.PolicyFile == "" {
		return defaultAuditPolicy.DeepCopy(), nil
	}
	loaded, err := policy.LoadPolicyFromFile(a.PolicyFile)
	if err != nil {
		return nil, fmt.Errorf("--audit-policy-file: %w; name a file with a Policy of audit.k8s.io/v1", err)
	}
	return loaded, nil
}

func (a Audit) applyTo(config *genericserver.Config) error {
	if a.LogPath == "" {
		return nil
	}
	rules, err := a.policy()
	if err != nil {
		return err
	}
	file := &lumberjack.Logger{Filename: a.LogPath, MaxSize: auditLogMegabytes, MaxBackups: auditLogsKept}
	config.AuditPolicyRuleEvaluator = policy.NewPolicyRuleEvaluator(rules)
	config.AuditBackend = auditlog.NewBackend(file, auditlog.FormatJson, auditv1.SchemeGroupVersion)
	return nil
}
