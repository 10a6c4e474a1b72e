variable "token" {
  default   = "a-sensitive-variable"
  sensitive = true
}

provider "aws" {
  region            = "us-east-1"
  access_key        = "dummy"
  secret_key        = "dummy-secret"
  s3_use_path_style = true
  default_tags { tags = { stack = "shop" } }
}

provider "aws" {
  alias      = "west"
  region     = "us-west-2"
  access_key = "dummy"
  secret_key = "dummy-secret"
}

data "aws_caller_identity" "me" {}

resource "terraform_data" "marker" { input = "kept" }

module "network" {
  source = "./network"
}

module "store" {
  source   = "./store"
  for_each = toset(["logs", "Media"])
  name     = "shop-${lower(each.key)}"
}

resource "aws_iam_role" "app" {
  name = "shop-app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_policy" "read" {
  name   = "shop-read"
  path   = "/shop/"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
}

resource "aws_iam_role_policy_attachment" "read" {
  role       = aws_iam_role.app.name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_role_policy" "list" {
  name   = "list"
  role   = aws_iam_role.app.id
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:ListBucket", Resource = "*" }] })
}

resource "aws_iam_user" "ci" { name = "shop-ci" }

resource "aws_iam_access_key" "ci" { user = aws_iam_user.ci.name }

resource "aws_kms_key" "data" {
  description             = var.token
  deletion_window_in_days = 7
}

resource "aws_kms_alias" "data" {
  name          = "alias/shop"
  target_key_id = aws_kms_key.data.key_id
}

resource "aws_sns_topic" "events" {
  name              = "shop-events"
  kms_master_key_id = aws_kms_key.data.arn
}

resource "aws_sns_topic_policy" "events" {
  arn = aws_sns_topic.events.arn
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sns:Publish", Principal = { Service = "s3.amazonaws.com" }, Resource = aws_sns_topic.events.arn }]
  })
}

resource "aws_ssm_parameter" "password" {
  name  = "/shop/password"
  type  = "SecureString"
  value = "the-database-password"
}

resource "aws_secretsmanager_secret" "api" {
  name                    = "shop-api"
  recovery_window_in_days = 0
}

resource "aws_cloudwatch_log_group" "west" {
  provider          = aws.west
  name              = "/shop/app"
  retention_in_days = 14
}

resource "aws_cloudwatch_log_group" "broken" {
  name = "/shop/broken"
}
