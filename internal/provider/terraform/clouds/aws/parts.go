package aws

import (
	"fmt"
	"strings"

	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/adjust"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
)

// A whole is a type of resource whose settings are resources of their own. Creating one overwrites what is there.
type whole struct {
	// argument is the one by which a setting names the whole, and is imported.
	argument string
	// settings are the ends of the types, after that of the whole.
	settings []string
}

var wholes = map[string]whole{
	"aws_s3_bucket": {"bucket", []string{
		"accelerate_configuration", "acl", "cors_configuration", "lifecycle_configuration", "logging", "notification", "object_lock_configuration",
		"ownership_controls", "policy", "public_access_block", "replication_configuration", "request_payment_configuration",
		"server_side_encryption_configuration", "versioning", "website_configuration",
	}},
	"aws_sqs_queue":             {"queue_url", []string{"policy", "redrive_allow_policy", "redrive_policy"}},
	"aws_sns_topic":             {"arn", []string{"policy", "data_protection_policy"}},
	"aws_kms_key":               {"key_id", []string{"policy"}},
	"aws_secretsmanager_secret": {"secret_arn", []string{"policy"}},
	"aws_ecr_repository":        {"repository", []string{"policy"}},
	"aws_efs_file_system":       {"file_system_id", []string{"policy"}},
	"aws_backup_vault":          {"backup_vault_name", []string{"policy", "notifications", "lock_configuration"}},
}

// otherwiseNamed holds the settings whose types do not start with that of their whole.
var otherwiseNamed = map[string]string{"aws_ecr_lifecycle_policy": "aws_ecr_repository", "aws_efs_backup_policy": "aws_efs_file_system"}

func wholeOf(setting string) string {
	for name, w := range wholes {
		for _, end := range w.settings {
			if setting == name+"_"+end {
				return name
			}
		}
	}
	return otherwiseNamed[setting]
}

// adjustSetting has a setting looked for before it is created, and lets the tenant that owns the whole overwrite it.
func adjustSetting(kind *dialect.Kind) {
	of := wholeOf(kind.Type.Name)
	if of == "" {
		return
	}
	argument := wholes[of].argument
	kind.Predict, kind.Overwrites = joined("", argument), true
	kind.PartOf = func(call dialect.Call) string {
		name := adjust.Text(call.Arguments, argument)
		switch of {
		case "aws_s3_bucket":
			return fmt.Sprintf("%s %q", of, name)
		case "aws_sns_topic", "aws_kms_key":
			name = name[strings.LastIndexAny(name, ":/")+1:]
			if known := call.Connection.Account().(*account).known.Load(); name != call.Arguments[argument] &&
				(known == nil || !strings.Contains(adjust.Text(call.Arguments, argument), ":"+adjust.Text(call.Arguments, regionField)+":"+known.id+":")) {
				return "" // The ARN is of another account or region.
			}
		}
		return fmt.Sprintf("%s %q %s=%q", of, name, regionField, adjust.Text(call.Arguments, regionField))
	}
}
