apiVersion: v2
name: websites
description: A claim for each of a team's websites.
version: 0.1.0
