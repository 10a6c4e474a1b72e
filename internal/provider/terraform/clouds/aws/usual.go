package aws

import "strings"

// usualValues are what AWS picks, by argument.
var usualValues = map[string]string{
	"private_dns_hostname_type_on_launch": "ip-name", "log_group_class": "STANDARD", "tier": "Standard", "data_type": "text",
	"kms_data_key_reuse_period_seconds": "300", "sqs_managed_sse_enabled": "true", "key_id": "alias/aws/ssm", "network_type": "IPV4",
	"backup_target": "region", "database_insights_mode": "standard", "tenancy": "default", "instance_initiated_shutdown_behavior": "stop",
	"engine_lifecycle_support": "open-source-rds-extended-support", "bucket_namespace": "global",
	"version_stages": "[AWSCURRENT]", "storage_class": "STANDARD", "content_type": "application/octet-stream",
}

// usualPolicies are the ids of the policies that topics and keys start with.
var usualPolicies = []string{`"Id":"__default_policy_ID"`, `"Id":"key-default-1"`}

func usual(argument, value string) bool {
	switch argument {
	case "arn", "etag", "tags_all":
		return true
	case "parameter_group_name", "option_group_name":
		return strings.HasPrefix(value, "default.") || strings.HasPrefix(value, "default:")
	case "policy":
		return strings.Count(value, `"Effect"`) == 1 && (strings.Contains(value, usualPolicies[0]) || strings.Contains(value, usualPolicies[1]))
	}
	return usualValues[argument] == value
}
