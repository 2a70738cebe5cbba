people:
  supervisor-1:
    roles: [supervisor] # so approvals reach this user's inbox
