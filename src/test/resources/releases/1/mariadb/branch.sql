CREATE TABLE `people` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `office_id` int(11) DEFAULT NULL,
  `name` varchar(40) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `office_id` (`office_id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `people` VALUES
(1,2,'Ben'),
(2,1,'Ada'),
(3,NULL,'Cy');
CREATE TABLE `rds_commits` (
  `mark` char(36) NOT NULL,
  PRIMARY KEY (`mark`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `rds_outbox` (
  `receipt` char(36) NOT NULL,
  `key_column` char(36) NOT NULL,
  `sent_to` char(36) NOT NULL,
  `local_id` varchar(1000) NOT NULL,
  PRIMARY KEY (`receipt`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `rds_outbox` VALUES
('326897fd-c22f-4f91-aaec-cd7ebcd4048e','c7403dda-012e-3530-bc4a-27193d5e7c66','e1309731-fa69-3859-ad5f-dfee778ceeea','3');
CREATE TABLE `rds_positions` (
  `step` bigint(20) NOT NULL,
  `target` varchar(500) NOT NULL,
  `task` bigint(20) NOT NULL,
  `reached` varchar(4000) NOT NULL,
  `compared` bigint(20) NOT NULL,
  PRIMARY KEY (`step`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `rds_positions` VALUES
(4576654513108919760,'`stock`',5602184905867573996,'2082cbfbeb69399.2-1502512326448762657',1798912151386);
CREATE TABLE `stock` (
  `sku` varchar(10) NOT NULL,
  `amount` int(11) DEFAULT NULL,
  PRIMARY KEY (`sku`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `stock` VALUES
('anvil',10),
('bolt',2),
('chain',3),
('drill',4);
